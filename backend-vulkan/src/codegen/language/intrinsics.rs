//! The functions that a kernel may call and that no file defines.

use impel_core::kernel::ir::{AtomicOp, FunctionId, ScalarTy, Ty};
use spirv::{BuiltIn, Capability, GlslStd450Op, GroupOperation, Op, Scope};

use super::Value;
use super::evaluate::typed;
use crate::codegen::builder::{Type, U32};
use crate::codegen::place::{Place, Root};
use crate::codegen::scalar::{WORD, is_signed};
use crate::codegen::view::{Route, View};
use crate::codegen::words::{Data, Word};
use crate::codegen::{Header, Lowering};

fn word(word: Word) -> Value {
    Value::Data(Data::scalar(WORD, &[word]))
}

fn count(count: usize) -> Value {
    Value::Integer(count as i128)
}

fn zeroed(ty: &Ty) -> Value {
    Value::Data(Data::zeroed(ty))
}

fn route(route: &Option<Route>) -> &Route {
    route.as_ref().expect("a kernel reads only views, and writes only sinks")
}

impl Lowering<'_> {
    pub(super) fn intrinsic(&mut self, name: &str, arguments: Vec<Value>) -> Value {
        if let Some(&Value::Operator(id)) = self.globals.get(name) {
            let arguments = arguments.into_iter().map(|it| self.data(it)).collect();
            return Value::Data(self.call_traced(id, arguments));
        }
        let found = match &arguments[..] {
            [] => self.of_threads(name),
            [Value::View(view), rest @ ..] => self.of_view(name, view, rest),
            [Value::Operator(id)] => self.of_function(name, *id),
            [Value::Place(place), rest @ ..] => self.of_place(name, place, rest),
            all => self.of_types(name, all).or_else(|| self.of_numbers(name, all)),
        };
        found.unwrap_or_else(|| panic!("no `{name}` takes {arguments:?}, in {:?}", self.calls))
    }

    fn of_threads(&mut self, name: &str) -> Option<Value> {
        let which = match name {
            "thread" => BuiltIn::LocalInvocationIndex,
            "subgroup" => BuiltIn::SubgroupId,
            "lane" => BuiltIn::SubgroupLocalInvocationId,
            "group" => {
                let all = self.code.built_in(BuiltIn::WorkgroupId, Type::Vector(3));
                let own = Word::Bits(self.code.emit(Op::CompositeExtract, U32, &[all, 0]));
                let first = self.header_word(Header::FIRST_GROUP);
                return Some(word(self.code.compute(Op::IAdd, first, own)));
            }
            "barrier" | "subgroup_barrier" => {
                self.barrier(if name == "barrier" { Scope::Workgroup } else { Scope::Subgroup });
                return Some(Value::UNIT);
            }
            _ => return None,
        };
        if name != "thread" {
            self.code.require(Capability::GroupNonUniform);
        }
        Some(word(Word::Bits(self.code.built_in(which, U32))))
    }

    fn of_view(&mut self, name: &str, view: &View, rest: &[Value]) -> Option<Value> {
        let at = rest.first().map(|at| self.data(typed(at.clone(), &zeroed(&Ty::USIZE))));
        let either = view.reader.as_ref().or(view.writer.as_ref());
        Some(match (name, rest) {
            ("item", []) => zeroed(&view.item),
            ("keeps_items", []) => Value::truth(view.keeps_items),
            ("is_aligned", []) => Value::Data(self.is_aligned(either?)),
            (_, []) => return self.of_function(name, either?.function),
            ("read", [_]) => Value::Data(self.call_traced(route(&view.reader).function, vec![at?])),
            ("write", [_, item]) => {
                let item = self.data(item.clone());
                self.call_traced(route(&view.writer).function, vec![at?, item]);
                Value::UNIT
            }
            ("read_run", [_, len]) => {
                let items = self.read_run(route(&view.reader), &at?, self.number(len));
                Value::List(items.into_iter().map(Value::Data).collect())
            }
            ("write_run", [_, Value::List(items)]) => {
                let items = items.iter().map(|item| self.data(item.clone())).collect();
                self.write_run(route(&view.writer), &at?, items);
                Value::UNIT
            }
            _ => return None,
        })
    }

    fn of_function(&self, name: &str, id: FunctionId) -> Option<Value> {
        let cost = self.costs[id];
        Some(match name {
            "weight" => count(cost.weight + self.surveys[id].library_weight),
            "is_always_safe" => Value::truth(cost.always_safe),
            "may_give_nan" => Value::truth(cost.may_give_nan),
            _ => return None,
        })
    }

    fn of_place(&mut self, name: &str, place: &Place, rest: &[Value]) -> Option<Value> {
        let op = match name {
            "atomic_load" => AtomicOp::Load,
            "atomic_store" => AtomicOp::Store,
            "atomic_add" => AtomicOp::Add,
            "atomic_or" => AtomicOp::Or,
            "atomic_swap" => AtomicOp::Swap,
            "atomic_swap_if" => AtomicOp::CompareExchange,
            _ => return None,
        };
        let zero = zeroed(&place.ty);
        let [value, expected] =
            [0, 1].map(|at| self.data(typed(rest.get(at).unwrap_or(&zero).clone(), &zero)));
        Some(Value::Data(self.atomic(op, place, &value, &expected)))
    }

    fn of_types(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        Some(match (name, arguments) {
            ("size_of", [Value::Data(data)]) => count(data.ty.size()),
            ("words_of", [value]) => count(value.words().len()),
            ("len", [Value::List(parts)]) => count(parts.len()),
            ("is_float", [value]) => {
                Value::truth(!value.is_untyped() && value.ty().scalar().is_float())
            }
            ("is_signed", [value]) => Value::truth(is_signed(value.ty().scalar())),
            ("is_bf16", [value]) => Value::truth(value.ty().scalar() == ScalarTy::Bf16),
            ("unsigned", [value]) => zeroed(&Ty::Scalar(ScalarTy::unsigned(value.ty().size()))),
            ("transmute", [value, ty]) if !value.has_untyped_part() => {
                ty.clone().with_words(&value.words())
            }
            ("scalars", [Value::Data(data)]) if matches!(data.ty, Ty::Scalar(_)) => {
                Value::List(arguments.into())
            }
            ("scalars", [Value::Data(data)]) => {
                let parts =
                    Vec::from_iter(data.ty.parts().map(|it| Value::Data(self.code.part(data, it))));
                let all = Value::List(
                    parts.into_iter().filter_map(|it| self.of_types(name, &[it])).collect(),
                );
                Value::List(all.leaves().into_iter().cloned().collect())
            }
            ("words_at", [Value::Data(address), ty]) => {
                let (root, mut end) = (Root::Buffer([address.words[0], address.words[1]]), 0);
                ty.clone().map(&mut |leaf| {
                    let offset = end;
                    end += 4 * leaf.words().len();
                    Value::Place(Place {
                        root: root.clone(),
                        align: 4,
                        offset,
                        ty: leaf.ty().clone(),
                    })
                })
            }
            ("at", [Value::Data(address), ty]) => Value::Place(Place::new(
                Root::Buffer([address.words[0], address.words[1]]),
                ty.ty(),
            )),
            _ => return None,
        })
    }

    fn of_numbers(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let Value::Data(x) = &arguments[0] else { return None };
        let id = if name == "ballot" { self.code.flag(x.words[0]) } else { self.operand(x) };
        let lanes = self.code.number(Scope::Subgroup as u32);
        Some(Value::Data(match (name, &arguments[1..]) {
            ("ones", []) => self.instruction(Op::BitCount, WORD, &[id]),
            ("mirrored", []) => self.instruction(Op::BitReverse, WORD, &[id]),
            ("highest_one", []) => Data::scalar(
                WORD,
                &[Word::Bits(self.code.extended(GlslStd450Op::FindUMsb, U32, id))],
            ),
            ("rough_inverse_root", []) => {
                let root = self.code.extended(GlslStd450Op::InverseSqrt, Type::Float(32), id);
                Data::scalar(ScalarTy::F32, &[Word::Float(root)])
            }
            ("rough_quotient", [Value::Data(divisor)]) => {
                let divisor = self.operand(divisor);
                self.instruction(Op::FDiv, ScalarTy::F32, &[id, divisor])
            }
            ("truncate", [ty]) => {
                let ty = ty.ty().scalar();
                self.instruction(
                    if is_signed(ty) { Op::ConvertFToS } else { Op::ConvertFToU },
                    ty,
                    &[id],
                )
            }
            ("ballot", []) => {
                self.code.require(Capability::GroupNonUniformBallot);
                let votes =
                    self.code.emit(Op::GroupNonUniformBallot, Type::Vector(4), &[lanes, id]);
                Data::scalar(ScalarTy::unsigned(16), &self.code.split(Type::Vector(4), votes))
            }
            ("sum_of_earlier_lanes", []) => {
                self.code.require(Capability::GroupNonUniformArithmetic);
                let which = GroupOperation::ExclusiveScan;
                self.instruction(Op::GroupNonUniformIAdd, WORD, &[lanes, which as u32, id])
            }
            _ => return None,
        }))
    }
}
