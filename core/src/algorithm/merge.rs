use crate::op::compose::first;
use crate::op::order::By;
use crate::primitive::merge::{joint_len, merge};
use crate::primitive::{Backend, check};
use crate::view::{Sink, View, Zip};
use crate::{Element, Op, Result};

/// Each pair is keys and their values.
pub fn merge_by_key<K: Element, V: Element>(
    backend: &impl Backend,
    a: (impl View<Item = K>, impl View<Item = V>),
    b: (impl View<Item = K>, impl View<Item = V>),
    outputs: (impl Sink<Item = K>, impl Sink<Item = V>),
    less: impl Op<(K, K), Output = bool>,
) -> Result<()> {
    check::values(&a.0, &a.1).and(check::values(&b.0, &b.1))?;
    let len = joint_len(backend, &a.0, &b.0)?;
    check::output(backend, &outputs.0, len).and(check::output(backend, &outputs.1, len))?;
    merge(backend, (&Zip(a), &Zip(b)), &Zip(outputs), &By(first(), less))
}
