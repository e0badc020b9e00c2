//! Scans, and reductions, which are the same kernel.

use impel_core::backend::{Backend, Contents, ScanKind, Sink, View};
use impel_core::kernel::Argument;
use impel_core::view::constant;
use impel_core::{BinaryOp, Element, Result};

use super::chain::{Chain, Links};
use super::plan::Scratch;
use crate::VulkanPar;

/// A scan's arguments, with their types erased.
pub struct Scan<'a> {
    pub input: Argument<'a>,
    pub output: Argument<'a>,
    pub op: Argument<'a>,
    /// A view of one item, which is used only if `kind` has a seed.
    pub seed: Argument<'a>,
    pub kind: ScanKind<()>,
    pub only_last: bool,
}

impl<'a> Scan<'a> {
    pub fn chain(&self, gpu: &VulkanPar) -> Result<Chain<'a>> {
        let links = Links {
            file: "scan/scan.rs",
            len: self.input.len,
            item_bytes: self.input.item.size(),
            only_last: self.only_last,
            views_and_operators: &[
                ("Input", self.input),
                ("Output", self.output),
                ("OP", self.op),
                ("Seed", self.seed),
            ],
            numbers: &[
                ("SEEDED", self.kind.init().is_some().into()),
                ("EXCLUSIVE", self.kind.is_exclusive().into()),
            ],
        };
        Chain::new(gpu, links)
    }
}

/// # Safety
/// As for `Backend::raw_scan`, or with `only_last`, `Backend::raw_reduce_into`.
#[inline]
unsafe fn run<T: Element>(
    gpu: &VulkanPar,
    (input, output, op): (Argument, Argument, Argument),
    kind: ScanKind<T>,
    only_last: bool,
) -> Result<()> {
    // SAFETY: zero bytes are a valid element.
    let seed = constant(kind.init().unwrap_or(unsafe { std::mem::zeroed() }), 1);
    let kind = if kind.is_exclusive() {
        ScanKind::Exclusive(())
    } else {
        ScanKind::Inclusive(kind.init().map(drop))
    };
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe {
        Scan { input, output, op, seed: Argument::view(&seed), kind, only_last }
            .chain(gpu)?
            .run(gpu)
    }
}

/// # Safety
/// As for `Backend::raw_scan`.
pub unsafe fn scan<V: View>(
    gpu: &VulkanPar,
    input: &V,
    output: &impl Sink,
    kind: ScanKind<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    // SAFETY: our caller keeps the same contract.
    unsafe {
        run(
            gpu,
            (Argument::view(input), Argument::view(output), Argument::operator(op)),
            kind,
            false,
        )
    }
}

/// # Safety
/// As for `Backend::raw_reduce_into`.
pub unsafe fn reduce_into<V: View>(
    gpu: &VulkanPar,
    input: &V,
    output: &impl Sink,
    init: V::Item,
    op: &impl BinaryOp<V::Item>,
) -> Result<()> {
    let arguments = (Argument::view(input), Argument::view(output), Argument::operator(op));
    // SAFETY: our caller keeps the same contract.
    unsafe { run(gpu, arguments, ScanKind::Inclusive(Some(init)), true) }
}

/// # Safety
/// As for `Backend::raw_reduce`.
pub unsafe fn reduce<V: View>(
    gpu: &VulkanPar,
    input: &V,
    init: Option<V::Item>,
    op: &impl BinaryOp<V::Item>,
) -> Result<V::Item> {
    /// # Safety
    /// As for `reduce`, of `T`s.
    unsafe fn erased<T: Element>(
        gpu: &VulkanPar,
        input: Argument,
        init: Option<T>,
        op: Argument,
    ) -> Result<T> {
        let total = Scratch::of::<T>(gpu, 1, Contents::Any)?;
        // SAFETY: the scratch has room for the total, which the kernel writes.
        gpu.raw_as_one_call(|gpu| unsafe {
            run(
                gpu,
                (input, Argument::view(&total.items::<T>(0, 1)), op),
                ScanKind::Inclusive(init),
                true,
            )?;
            total.read(gpu)
        })
    }
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe { erased(gpu, Argument::view(input), init, Argument::operator(op)) }
}
