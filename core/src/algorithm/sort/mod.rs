mod nth;
mod sample;
mod shuffle;
mod top_k;

pub use nth::nth_smallest;
pub use shuffle::shuffle;
pub use top_k::top_k;

use crate::primitive::sort::{Whole, sorted_positions};
use crate::primitive::{Backend, check, elementwise};
use crate::view::{Sink, View};
use crate::{IndexType, Op, Result};

pub fn argsort<V: View, I: IndexType>(
    backend: &impl Backend,
    input: &V,
    output: &impl Sink<Item = I>,
    less: &impl Op<(V::Item, V::Item), Output = bool>,
) -> Result<()> {
    check::view(backend, input).and(check::operator(backend, less))?;
    check::output(backend, output, input.len())?;
    check::fits::<I>("the last position", input.len().saturating_sub(1))?;
    backend.raw_as_one_call(|backend| {
        let positions = sorted_positions::<_, I, _>(backend, input, &Whole, less)?;
        elementwise::copy(backend, &positions.slice(..), output)
    })
}
