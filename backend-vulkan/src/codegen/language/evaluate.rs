//! Runs a kernel's text. What is known already is worked out now, and the rest is written as SPIR-V.

use impel_core::kernel::ir::{BinOp, ScalarTy, Ty, UnOp};
use spirv::StorageClass;

use super::syntax::{Expr, Function, Item, Pattern};
use super::{Name, Value};
use crate::codegen::Lowering;
use crate::codegen::scalar::{fold, known_number};
use crate::codegen::words::{Data, Word};

/// The locals of one call. A later one hides an earlier.
type Scope = Vec<(Name, Value)>;

fn scalar_named(name: &str) -> Option<ScalarTy> {
    Some(match name {
        "bool" => ScalarTy::Bool,
        "f32" => ScalarTy::F32,
        "f64" => ScalarTy::F64,
        _ => ScalarTy::Int {
            bits: name.strip_prefix(['u', 'i'])?.parse().ok()?,
            signed: name.starts_with('i'),
        },
    })
}

/// Gives a number with no type that of `like`.
pub fn typed(value: Value, like: &Value) -> Value {
    match (value, like) {
        (Value::List(parts), Value::List(likes)) => Value::List(
            parts.into_iter().zip(likes).map(|(part, like)| typed(part, like)).collect(),
        ),
        (value, _) if !value.is_untyped() || like.is_untyped() => value,
        (value, _) => {
            let ty = like.ty().scalar();
            Value::Data(Data::known(
                ty,
                match (value, ty) {
                    (Value::Integer(number), _) if !ty.is_float() => number as u128,
                    (value, ScalarTy::F32) => (as_float(&value) as f32).to_bits().into(),
                    (value, ScalarTy::F64) => as_float(&value).to_bits().into(),
                    (value, _) => panic!("{value:?} is no {ty:?}"),
                },
            ))
        }
    }
}

fn as_float(value: &Value) -> f64 {
    match *value {
        Value::Integer(number) => number as f64,
        Value::Float(number) => number,
        _ => unreachable!("it has no type"),
    }
}

impl Lowering<'_> {
    pub fn call(&mut self, name: &str, arguments: Vec<Value>) -> Value {
        match self.items.get_key_value(name) {
            Some((&name, Item::Function(function))) => {
                self.calls.push(name);
                let result = self.expand(function, arguments);
                self.calls.pop();
                result
            }
            _ => self.intrinsic(name, arguments),
        }
    }

    pub fn call_on_data(&mut self, name: &str, arguments: &[&Data]) -> Data {
        let result = self.call(name, arguments.iter().map(|&it| Value::Data(it.clone())).collect());
        self.data(result)
    }

    fn expand(&mut self, function: &Function, arguments: Vec<Value>) -> Value {
        assert_eq!(arguments.len(), function.parameters.len(), "the arguments of {:?}", self.calls);
        let example = |&generic: &Name| {
            let mut all = function.parameters.iter().zip(&arguments);
            let found = all.find(|((_, ty), value)| {
                matches!(ty, Expr::Name(it) if *it == generic) && !value.is_untyped()
            });
            (generic, found.map_or(Value::Integer(0), |(_, value)| value.clone().with_words(&[])))
        };
        let scope = &mut function.generics.iter().map(example).collect();
        for ((pattern, ty), argument) in function.parameters.iter().zip(arguments) {
            let argument = self.declared(scope, argument, ty);
            self.bind(scope, pattern, argument);
        }
        let result = self.value(scope, &function.body);
        self.declared(scope, result, &function.result)
    }

    /// A signature's types only serve numbers that have none.
    fn declared(&mut self, scope: &mut Scope, value: Value, ty: &Expr) -> Value {
        if value.has_untyped_part() && !matches!(ty, Expr::Name("_")) {
            typed(value, &self.value(scope, ty))
        } else {
            value
        }
    }

    fn bind(&mut self, scope: &mut Scope, pattern: &Pattern, value: Value) {
        match pattern {
            Pattern::Fixed(name) => scope.push((name, value)),
            Pattern::Mutable(name) => {
                let variables = value.map(&mut |leaf| {
                    let start = self.data(leaf);
                    Value::Place(self.local(&start))
                });
                scope.push((name, variables));
            }
            Pattern::Tuple(patterns) => {
                for (at, pattern) in (0..).zip(patterns) {
                    let part = self.index(value.clone(), Value::Integer(at));
                    self.bind(scope, pattern, part);
                }
            }
        }
    }

    pub fn data(&mut self, value: Value) -> Data {
        match value {
            Value::Data(data) => data,
            Value::Place(place) => self.load(&place),
            _ => panic!("{value:?} is not one typed value, in {:?}", self.calls),
        }
    }

    pub fn number(&self, value: &Value) -> usize {
        let number = match value {
            Value::Integer(number) => Some(*number),
            Value::Data(data) => known_number(data),
            _ => None,
        };
        number.unwrap_or_else(|| panic!("{value:?} is not constant, in {:?}", self.calls)) as usize
    }

    pub fn global(&mut self, name: Name) -> Value {
        if let Some(known) = self.globals.get(name) {
            return known.clone();
        }
        let (scope, position) = (&mut Scope::new(), self.code.position());
        let value = match self.items.get(name) {
            Some(Item::Constant(value)) => self.value(scope, value),
            Some(Item::Private(ty)) => {
                let ty = self.value(scope, ty);
                ty.map(&mut |leaf| {
                    Value::Place(self.lasting_variable(StorageClass::Function, leaf.ty(), 1))
                })
            }
            Some(Item::Shared(item, len)) => {
                let (item, len) = (self.value(scope, item), self.value(scope, len));
                let len = self.number(&len);
                let first = item.map(&mut |leaf| {
                    Value::Place(self.lasting_variable(StorageClass::Workgroup, leaf.ty(), len))
                });
                Value::Shared(first.into())
            }
            _ => match scalar_named(name) {
                Some(ty) => Value::Data(Data::known(ty, 0)),
                None => panic!("there is no `{name}`, in {:?}", self.calls),
            },
        };
        // What took instructions is worked out again at each use, which those may not reach.
        if self.code.position() == position {
            self.globals.insert(name, value.clone());
        }
        value
    }

    fn index(&mut self, whole: Value, index: Value) -> Value {
        match whole {
            Value::List(mut parts) => parts.swap_remove(self.number(&index)),
            Value::Shared(first) => {
                let index = self.data(typed(index, &Value::Data(Data::zeroed(&Ty::USIZE))));
                first.map(&mut |leaf| {
                    let Value::Place(place) = leaf else { unreachable!("it was made one") };
                    Value::Place(self.step(&place, &index, place.ty.size().next_multiple_of(4)))
                })
            }
            record => {
                let ty = record.ty().clone();
                self.project(record, ty.part(self.number(&index)))
            }
        }
    }

    fn value(&mut self, scope: &mut Scope, expr: &Expr) -> Value {
        self.place_or_value(scope, expr).map(&mut |leaf| match leaf {
            Value::Place(place) => Value::Data(self.load(&place)),
            other => other,
        })
    }

    fn place_or_value(&mut self, scope: &mut Scope, expr: &Expr) -> Value {
        match expr {
            Expr::Integer(number) => Value::Integer(*number),
            Expr::Float(number) => Value::Float(*number),
            Expr::Name(name) => match scope.iter().rfind(|local| local.0 == *name) {
                Some((_, value)) => value.clone(),
                None => self.global(name),
            },
            Expr::List(parts) => {
                Value::List(parts.iter().map(|part| self.place_or_value(scope, part)).collect())
            }
            Expr::Unary(op, operand) => match (op, self.value(scope, operand)) {
                (UnOp::Neg, Value::Integer(number)) => Value::Integer(-number),
                (UnOp::Not, Value::Integer(number)) => Value::Integer(!number),
                (_, operand) => {
                    let operand = self.data(operand);
                    Value::Data(self.unary(*op, &operand))
                }
            },
            Expr::Binary(op, operands) => {
                let [a, b] = operands.each_ref().map(|it| self.value(scope, it));
                self.operate(*op, a, b)
            }
            Expr::Cast(parts) => {
                let [value, ty] = parts.each_ref().map(|it| self.value(scope, it));
                let value = self.data(typed(value, &ty));
                Value::Data(self.cast(&value, ty.ty().scalar()))
            }
            Expr::Index(parts) => {
                let (whole, index) =
                    (self.place_or_value(scope, &parts[0]), self.value(scope, &parts[1]));
                self.index(whole, index)
            }
            Expr::Call(name, arguments) => {
                let takes_place = |at| at == 0 && name.starts_with("atomic_");
                let argument = |(at, it)| {
                    if takes_place(at) {
                        self.place_or_value(scope, it)
                    } else {
                        self.value(scope, it)
                    }
                };
                let arguments = arguments.iter().enumerate().map(argument).collect();
                self.call(name, arguments)
            }
            Expr::If(parts) => self.branch(scope, parts),
            Expr::For(name, parts) => {
                let [start, end] = [0, 1].map(|at| self.value(scope, &parts[at]));
                let rounds = self.number(&start)..self.number(&end);
                let round = |number| {
                    scope.push((name, Value::Integer(number as i128)));
                    let result = self.value(scope, &parts[2]);
                    scope.pop();
                    result
                };
                Value::List(rounds.map(round).collect())
            }
            Expr::Loop(body) => {
                self.repeat(|this| drop(this.value(scope, body)));
                Value::UNIT
            }
            Expr::Break => {
                self.break_if(Word::Known(1));
                Value::UNIT
            }
            Expr::Block(steps) => {
                let outer = scope.len();
                let result = steps.iter().fold(Value::UNIT, |_, step| self.value(scope, step));
                scope.truncate(outer);
                result
            }
            Expr::Let(pattern, value) => {
                let value = self.value(scope, value);
                self.bind(scope, pattern, value);
                Value::UNIT
            }
            Expr::Assign(sides) => {
                let (value, places) =
                    (self.value(scope, &sides[1]), self.place_or_value(scope, &sides[0]));
                for (place, value) in
                    places.leaves().into_iter().zip(typed(value, &places).leaves())
                {
                    match (place, value) {
                        (Value::Place(place), Value::Data(data)) if place.ty == data.ty => {
                            self.store(place, data)
                        }
                        _ => panic!("{place:?} cannot take {value:?}, in {:?}", self.calls),
                    }
                }
                Value::UNIT
            }
        }
    }

    fn operate(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        match (&a, &b) {
            (&Value::Integer(a), &Value::Integer(b)) => {
                let number =
                    fold(op, a, b).unwrap_or_else(|| panic!("{:?} divides by zero", self.calls));
                if op.compares() { Value::truth(number == 1) } else { Value::Integer(number) }
            }
            _ if a.is_untyped() && b.is_untyped() => match op {
                BinOp::Mul => Value::Float(as_float(&a) * as_float(&b)),
                BinOp::Div => Value::Float(as_float(&a) / as_float(&b)),
                _ => panic!("{op:?} needs a type, in {:?}", self.calls),
            },
            _ => {
                let a = typed(a, &b);
                let [b, a] = [typed(b, &a), a].map(|it| self.data(it));
                Value::Data(self.binary(op, &a, &b))
            }
        }
    }

    fn branch(&mut self, scope: &mut Scope, [condition, then, otherwise]: &[Expr; 3]) -> Value {
        let condition = self.value(scope, condition);
        assert_eq!(*condition.ty(), Ty::BOOL, "a condition in {:?}", self.calls);
        let condition = match condition.words()[0] {
            Word::Known(holds) => {
                return self.value(scope, if holds == 1 { then } else { otherwise });
            }
            word => word,
        };
        let mut branch = self.begin_if(condition);
        let first = self.value(scope, then);
        let settled = self.end_first_arm(&mut branch, &first.words());
        let second = typed(self.value(scope, otherwise), &first);
        // Only now has a bare number of the first arm a type. Being constant, it needs no instruction there.

        let first = typed(first.with_words(&settled), &second);
        assert!(!first.has_untyped_part(), "an `if` needs a type, in {:?}", self.calls);
        let words = self.end_second_arm(branch, &first.words(), &second.words());
        first.with_words(&words)
    }
}
