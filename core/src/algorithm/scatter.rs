use super::check;
use crate::backend::{Backend, Sequence, Sink, View};
use crate::ir::{Builder, Member, Sym};
use crate::sealed::Sealed;
use crate::view::{ViewExt, Zip};
use crate::{Error, IndexType, Op, Result, op};

pub fn scatter<V, I, O>(backend: &impl Backend, values: V, indices: I, output: &O) -> Result<()>
where
    V: View,
    I: View<Item: IndexType>,
    O: Sink<Item = V::Item>,
{
    values.check().and(indices.check())?;
    Error::unless_same_len("the sequence of indices", values.len(), indices.len())?;
    let indices = indices.map(Widen);
    let moves = Zip((indices, values)).map(op!(|(index, value)| (true, index, value)));
    check::view(backend, &moves)?;
    check::view(backend, output)?;
    if moves.is_empty() {
        return Ok(());
    }
    // SAFETY: checked above.
    unsafe { backend.raw_scatter(&moves, output) }
}

/// `index as usize`, for any index type.
struct Widen;

impl<T: IndexType> Op<(T,)> for Widen {
    const SEALED: Sealed = Sealed;
    type Output = usize;

    #[inline(always)]
    unsafe fn apply(&self, (index,): (T,)) -> usize {
        index.__to_usize()
    }

    fn trace(&self, builder: &Builder, only: Sym<(T,)>) -> Sym<usize> {
        builder.cast::<T, _>(builder.member(only, Member::Nth(0)))
    }
}
