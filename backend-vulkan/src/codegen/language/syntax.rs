//! Parses the files of `kernels/`. They are part of this crate, so an error in one is a panic.

use impel_core::kernel::ir::{BinOp, UnOp};

pub type Name = &'static str;

#[derive(Clone, Debug)]
pub enum Expr {
    Integer(i128),
    Float(f64),
    Name(Name),
    /// A tuple or an array.
    List(Vec<Expr>),
    Unary(UnOp, Box<Expr>),
    Binary(BinOp, Box<[Expr; 2]>),
    Cast(Box<[Expr; 2]>),
    Index(Box<[Expr; 2]>),
    Call(Name, Vec<Expr>),
    If(Box<[Expr; 3]>),
    /// The list of what the last expression gives, for each number between the first two.
    For(Name, Box<[Expr; 3]>),
    Loop(Box<Expr>),
    Break,
    /// It gives what its last expression does.
    Block(Vec<Expr>),
    Let(Pattern, Box<Expr>),
    Assign(Box<[Expr; 2]>),
}

const UNIT: Expr = Expr::List(Vec::new());

#[derive(Clone, Debug)]
pub enum Pattern {
    Fixed(Name),
    Mutable(Name),
    Tuple(Vec<Pattern>),
}

#[derive(Debug)]
pub struct Function {
    pub generics: Vec<Name>,
    pub parameters: Vec<(Pattern, Expr)>,
    pub result: Expr,
    pub body: Expr,
}

#[derive(Debug)]
pub enum Item {
    /// The name is the path of a file.
    Use,
    Function(Function),

    Constant(Expr),
    /// A `static`: an array in the workgroup's memory, by its item and length.
    Shared(Expr, Expr),
    /// A `static mut`, of which each thread has its own.
    Private(Expr),
}

/// From the loosest to the tightest.
const OPERATORS: [&[(&str, BinOp)]; 7] = {
    use BinOp::*;
    [
        &[("==", Eq), ("!=", Ne), ("<", Lt), ("<=", Le), (">", Gt), (">=", Ge)],
        &[("|", BitOr)],
        &[("^", BitXor)],
        &[("&", BitAnd)],
        &[("<<", Shl), (">>", Shr)],
        &[("+", Add), ("-", Sub)],
        &[("*", Mul), ("/", Div), ("%", Rem)],
    ]
};

fn first_token(text: Name) -> Name {
    const MARKS: &str = "<<= >>= << >> <= >= == != && || += -= *= /= %= &= |= ^= -> ..";
    let word =
        |text: &str| text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len());
    let is_number = |text: &str| text.starts_with(|it: char| it.is_ascii_digit());
    match word(text) {
        0 => MARKS.split(' ').find(|mark| text.starts_with(mark)).unwrap_or(&text[..1]),
        end => {
            match text[end..].strip_prefix('.').filter(|rest| is_number(text) && is_number(rest)) {
                Some(fraction) => &text[..end + 1 + word(fraction)],
                None => &text[..end],
            }
        }
    }
}

pub fn parse(file: Name, text: Name) -> Vec<(Name, Item)> {
    let mut tokens = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let mut rest = line.split("//").next().unwrap_or(line).trim();
        while !rest.is_empty() {
            let token = tokens.push_mut((first_token(rest), number)).0;
            rest = rest[token.len()..].trim_start();
        }
    }
    tokens.reverse();
    let mut parser = Parser { file, tokens };
    std::iter::from_fn(|| (!parser.tokens.is_empty()).then(|| parser.item())).collect()
}

struct Parser {
    file: Name,
    /// Those that are left, with their lines. The next is the last.
    tokens: Vec<(Name, usize)>,
}

impl Parser {
    fn peek(&self) -> Name {
        self.tokens.last().map_or("", |token| token.0)
    }

    fn next(&mut self) -> Name {
        self.tokens.pop().unwrap_or_else(|| panic!("{} ends too soon", self.file)).0
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| next.0 == token).is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "{} needs `{token}` at {:?}", self.file, self.tokens.last());
    }

    fn after<T>(&mut self, token: &str, part: fn(&mut Self) -> T) -> T {
        self.expect(token);
        part(self)
    }

    fn list<T>(&mut self, end: &str, part: fn(&mut Self) -> T) -> Vec<T> {
        let mut parts = Vec::new();
        while !self.eat(end) {
            parts.push(part(self));
            if self.peek() != end {
                self.expect(",");
            }
        }
        parts
    }

    fn item(&mut self) -> (Name, Item) {
        let keyword = self.next();
        let (is_mutable, mut name) = (self.eat("mut"), self.next());
        let item = match keyword {
            "fn" => return (name, Item::Function(self.function())),
            "use" => {
                self.expect(":");
                name = format!("{name}/{}.rs", self.after(":", Self::next)).leak();
                Item::Use
            }

            "const" => Item::Constant(self.typed_value()),
            "static" => match self.after(":", Self::primary) {
                ty if is_mutable => Item::Private(ty),
                Expr::For(_, parts) => Item::Shared(parts[2].clone(), parts[1].clone()),
                _ => panic!("{name} of {} is no array", self.file),
            },
            _ => panic!("no item of {} can start with `{keyword}`", self.file),
        };
        self.expect(";");
        (name, item)
    }

    fn function(&mut self) -> Function {
        let generics = if self.eat("<") { self.list(">", Self::next) } else { Vec::new() };
        self.expect("(");
        let parameters = self.list(")", |this| (this.pattern(), this.after(":", Self::primary)));
        let result = if self.eat("->") { self.primary() } else { UNIT };
        Function { generics, parameters, result, body: self.after("{", Self::block) }
    }

    fn pattern(&mut self) -> Pattern {
        match self.next() {
            "(" => Pattern::Tuple(self.list(")", Self::pattern)),
            "mut" => Pattern::Mutable(self.next()),
            name => Pattern::Fixed(name),
        }
    }

    fn typed_value(&mut self) -> Expr {
        let ty = self.eat(":").then(|| self.primary());
        let value = self.after("=", Self::expression);
        match ty {
            None | Some(Expr::Name("_" | "Type")) => value,
            Some(ty) => Expr::Cast([value, ty].into()),
        }
    }

    fn block(&mut self) -> Expr {
        let mut steps = Vec::new();
        while !self.eat("}") {
            steps.push(match self.peek() {
                "let" => Expr::Let(self.after("let", Self::pattern), self.typed_value().into()),
                "if" | "for" | "while" | "loop" => self.primary(),
                _ => self.assignment(),
            });
            if self.eat(";") && self.peek() == "}" {
                steps.push(UNIT);
            }
        }
        Expr::Block(steps)
    }

    fn assignment(&mut self) -> Expr {
        let place = self.expression();
        let Some(sign) = self.peek().strip_suffix('=') else { return place };
        self.next();
        let value = match OPERATORS.concat().into_iter().find(|it| it.0 == sign) {
            Some((_, op)) => Expr::Binary(op, [place.clone(), self.expression()].into()),
            None => self.expression(),
        };
        Expr::Assign([place, value].into())
    }

    fn expression(&mut self) -> Expr {
        let mut all = self.binary(0);
        while self.eat("&&") {
            all = Expr::If([all, self.binary(0), Expr::Name("false")].into());
        }
        if self.eat("||") {
            Expr::If([all, Expr::Name("true"), self.expression()].into())
        } else {
            all
        }
    }

    fn binary(&mut self, level: usize) -> Expr {
        let Some(operators) = OPERATORS.get(level) else {
            let mut value = self.unary();
            while self.eat("as") {
                value = Expr::Cast([value, self.primary()].into());
            }
            return value;
        };
        let mut left = self.binary(level + 1);
        while let Some(&(_, op)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            left = Expr::Binary(op, [left, self.binary(level + 1)].into());
        }
        left
    }

    fn unary(&mut self) -> Expr {
        if let Some((_, op)) =
            [("-", UnOp::Neg), ("!", UnOp::Not)].into_iter().find(|it| self.eat(it.0))
        {
            return Expr::Unary(op, self.unary().into());
        }
        let mut value = self.primary();
        loop {
            value = if self.eat("[") {
                Expr::Index([value, self.list("]", Self::expression).remove(0)].into())
            } else if self.eat(".") {
                match self.primary() {
                    Expr::Call(name, rest) => Expr::Call(name, [vec![value], rest].concat()),
                    field => Expr::Index([value, field].into()),
                }
            } else {
                return value;
            };
        }
    }

    fn primary(&mut self) -> Expr {
        let repeat = |name, len, item| Expr::For(name, [Expr::Integer(0), len, item].into());
        match self.next() {
            "{" => self.block(),
            "(" => match self.list(")", Self::expression) {
                mut one if one.len() == 1 => one.remove(0),
                parts => Expr::List(parts),
            },
            "[" => {
                let item = self.expression();
                self.expect(";");
                repeat("_", self.list("]", Self::expression).remove(0), item)
            }
            "from_fn" => {
                let len = self.after("(", Self::expression);
                self.expect(",");
                let name = self.after("|", Self::next);
                self.expect("|");
                repeat(name, len, self.list(")", Self::expression).remove(0))
            }
            "if" => {
                let (condition, then) = (self.expression(), self.after("{", Self::block));
                Expr::If(
                    [condition, then, if self.eat("else") { self.primary() } else { UNIT }].into(),
                )
            }
            "for" => {
                let (name, start) = (self.next(), self.after("in", Self::expression));
                let parts =
                    [start, self.after("..", Self::expression), self.after("{", Self::block)];
                Expr::Block(vec![Expr::For(name, parts.into()), UNIT])
            }
            "while" => {
                let test = Expr::If([self.expression(), UNIT, Expr::Break].into());
                Expr::Loop(Expr::Block(vec![test, self.after("{", Self::block)]).into())
            }
            "loop" => Expr::Loop(self.after("{", Self::block).into()),
            "break" => Expr::Break,
            number if number.starts_with(|it: char| it.is_ascii_digit()) => {
                let digits = number.replace('_', "");
                let integer = digits
                    .strip_prefix("0x")
                    .map_or(digits.parse(), |hex| i128::from_str_radix(hex, 16));
                let parsed = integer.map(Expr::Integer).or(digits.parse().map(Expr::Float));
                parsed.unwrap_or_else(|_| panic!("`{number}` of {} is no number", self.file))
            }
            name if self.eat("(") => Expr::Call(name, self.list(")", Self::expression)),
            name => Expr::Name(name),
        }
    }
}
