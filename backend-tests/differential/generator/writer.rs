//! Expands the grammar at random, and tracks what is in scope so that the result passes the borrow checker.

use crate::grammar::Grammar;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Immutable,
    Mutable,
    /// A mutable variable that a closure holds, or that this closure was not lent.
    Unavailable,
    /// A `return`, `break` or `continue`.
    Exit,
}

#[derive(Clone)]
struct Binding {
    name: String,
    ty: String,
    kind: Kind,
}

struct Writer<'a> {
    grammar: &'a Grammar,
    state: u64,
    scope: Vec<Binding>,
}

pub fn program(grammar: &Grammar, seed: u64, depth: usize) -> String {
    Writer { grammar, state: seed, scope: Vec::new() }.symbol("program", depth)
}

impl Writer<'_> {
    /// SplitMix64.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((z ^ (z >> 31)) % limit as u64) as usize
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())].clone())
    }

    /// One of the wanted bindings that no later one shadows.
    fn binding(&mut self, is_wanted: impl Fn(&Binding) -> bool) -> Option<Binding> {
        let visible = self.scope.iter().enumerate().filter(|&(at, binding)| {
            is_wanted(binding) && self.scope[at + 1..].iter().all(|it| it.name != binding.name)
        });
        self.pick(&Vec::from_iter(visible.map(|(_, binding)| binding.clone())))
    }

    fn symbol(&mut self, symbol: &str, depth: usize) -> String {
        let grammar = self.grammar;
        let is_value = grammar.classes["$Any"].iter().any(|ty| ty == symbol);
        let is_readable = |it: &Binding| matches!(it.kind, Kind::Immutable | Kind::Mutable);
        if (depth == 0 || self.below(6) == 0)
            && let Some(variable) = self.binding(|it| it.ty == symbol && is_readable(it))
        {
            // A read that also writes shows any fault in the order of evaluation.
            let stirs = variable.kind == Kind::Mutable && self.below(2) == 0;
            return if stirs { format!("stir(&mut {})", variable.name) } else { variable.name };
        }
        let rules = grammar.rules.get(symbol).unwrap_or_else(|| panic!("no rule for `{symbol}`"));
        loop {
            let outer = self.scope.clone();
            let rule = &rules[if depth == 0 { 0 } else { self.below(rules.len()) }];
            let text = self.rule(rule.clone(), depth);
            // An iterator's closures keep their loans until the expression or statement that uses it up ends.
            if text.is_none() || !symbol.starts_with("items_") {
                self.scope = outer;
            }
            if let Some(text) = text {
                return if is_value { format!("({text})") } else { text };
            }
        }
    }

    /// `None` if the scope lacks something that the rule needs.
    fn rule(&mut self, mut rule: String, depth: usize) -> Option<String> {
        rule = rule.replace("$Depth", &depth.to_string());
        for (class, members) in &self.grammar.classes {
            if rule.contains(class) {
                rule = rule.replace(class, &self.pick(members)?);
            }
        }
        let (mut text, mut outer_scopes) = (String::new(), Vec::new());
        for (index, piece) in rule.split('`').enumerate() {
            if index % 2 == 0 {
                text += piece;
                continue;
            }
            let depth = depth.saturating_sub(1 + self.below(3) / 2);
            match Vec::from_iter(piece.splitn(3, ' '))[..] {
                ["let", ty, name] => self.declare(Kind::Immutable, ty, name),
                ["mut", ty, name] => self.declare(Kind::Mutable, ty, name),
                ["exit", ty, words] => self.declare(Kind::Exit, ty, words),
                ["place", ty] => {
                    text += &self.binding(|it| it.kind == Kind::Mutable && it.ty == ty)?.name;
                }
                ["returns", ty] => _ = self.binding(|it| it.name == "return" && it.ty == ty)?,
                ["leave"] => {
                    let exit = self.binding(|it| it.kind == Kind::Exit)?;
                    text += &format!("{} {}", exit.name, self.symbol(&exit.ty, depth));
                }
                ["begin"] => outer_scopes.push(self.scope.clone()),
                ["closure", ty] => outer_scopes.push(self.enter_closure(ty)),
                ["end"] => self.scope = outer_scopes.pop().expect("`end` closes something"),
                _ => text += &self.symbol(piece, depth),
            }
        }
        Some(text)
    }

    fn declare(&mut self, kind: Kind, ty: &str, name: &str) {
        self.scope.push(Binding { name: name.into(), ty: ty.into(), kind });
    }

    /// Shares out the mutable variables between a closure and the code after it, whose scope this returns.
    fn enter_closure(&mut self, result: &str) -> Vec<Binding> {
        let mut after = self.scope.clone();
        for (at, binding) in after.iter_mut().enumerate().filter(|it| it.1.kind == Kind::Mutable) {
            let loser = if self.below(2) == 0 { binding } else { &mut self.scope[at] };
            loser.kind = Kind::Unavailable;
        }
        self.scope.retain(|binding| binding.kind != Kind::Exit);
        self.declare(Kind::Exit, result, "return");
        after
    }
}
