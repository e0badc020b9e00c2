//! Device functions of another crate, and calls that only a trace can refuse.

use impel::prelude::*;
use impel::{Error, Result};
use impel_interpreter::{Interpreter, interpreter};
use impel_macros_client::{Extent, extent_of_ranks, rank as rank_among};

fn device() -> Interpreter {
    interpreter(impel::backend::Capabilities::ALL)
}

#[test]
fn calls_cross_crates() -> Result<()> {
    assert_eq!(
        extent_of_ranks(&device(), &[1.0, 2.0, 3.0], &[2.5, -1.5, 2.0], 10)?,
        Some(Extent { low: 11, high: 12 })
    );
    let extents =
        counting(0..9u8).map(op!(|x| Extent::of(rank_among(&[3, 5], x)).join(Extent::of(1))));
    assert_eq!(device().collect(extents)?.get(8)?, Extent { low: 1, high: 2 });
    Ok(())
}

#[device]
fn next(x: u32) -> u32 {
    x + 1
}

#[test]
fn a_hidden_device_function_is_refused() -> Result<()> {
    assert_eq!(device().reduce(constant(1, 1).map(op!(self::next)), 0, Plus)?, 2);
    fn next(x: u32) -> u32 {
        x + 2
    }
    let refused = device().reduce(constant(1, 1).map(op!(|x| next(x) * 2)), 0, Plus);
    assert!(matches!(refused, Err(Error::Unsupported(what)) if what.contains("`next`")));
    Ok(())
}

#[test]
fn traits_that_come_later_are_no_shadows() -> Result<()> {
    #[expect(dead_code, reason = "Rust finds the type's own methods first")]
    trait Later {
        fn wrapping_add(&self, _: u8) -> u8 {
            0
        }
        fn is_some(&mut self) -> bool {
            false
        }
    }
    impl Later for u8 {}
    impl Later for Option<u8> {}
    let add = op!(|x: u8| {
        let (some, mut pair) = (Some(x), [1, 0]);
        let (both, twice) = (&mut pair, &&x.leading_zeros());
        both.swap(0, 1);
        x.wrapping_add(some.is_some() as u8 * both[1]) + twice.count_ones() as u8
    });
    assert_eq!(device().reduce(constant(7, 1).map(add), 0, Plus)?, 10);
    Ok(())
}

#[test]
fn source_is_shown_whatever_is_captured() -> Result<()> {
    let (table, more) = (vec![1u32, 2], Seq.upload(&[3u32])?);
    let source = impel_cuda::operator_source(&op!(|at: usize| table[at] + more[0]))?;
    assert!(source.contains("cx.args.param1"), "{source}");
    let plain = impel_cuda::operator_source(&|x: u32| x);
    assert!(matches!(plain, Err(Error::Unsupported(what)) if what.contains("op!")));
    Ok(())
}

#[test]
fn a_field_behind_deref_is_refused() -> Result<()> {
    #[derive(Clone, Copy, Element)]
    struct Wrapper(Extent<u8>);
    impl std::ops::Deref for Wrapper {
        type Target = Extent<u8>;

        fn deref(&self) -> &Extent<u8> {
            &self.0
        }
    }
    let refused = device().reduce(
        constant(Wrapper(Extent::of(1)), 1).map(op!(|wrapper| wrapper.low)),
        0,
        Plus,
    );
    assert!(matches!(refused, Err(Error::Unsupported(what)) if what.contains("Deref")));
    Ok(())
}

#[test]
fn an_escaping_borrow_is_refused() -> Result<()> {
    #[device]
    fn reset(items: &mut &[u64]) {
        *items = &[1, 2, 3];
    }
    let first = op!(|x: u64| {
        let mut items: &[u64] = &[x];
        reset(&mut items);
        items[0]
    });
    let refused = device().reduce(constant(7, 1).map(first), 0, Plus);
    assert!(matches!(refused, Err(Error::Unsupported(what)) if what.contains("`reset`")));
    Ok(())
}
