//! Device functions of another crate, and calls that only a trace can refuse.

use impel::prelude::*;
use impel::{Error, Result};
use impel_interpreter::{Interpreter, interpreter};
use impel_macros_client::{Extent, Measured, Reading, extent_of_ranks, rank as rank_among};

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
fn a_borrowed_constant_outlives_its_function() -> Result<()> {
    #[device]
    fn reset(items: &mut &[u64]) {
        *items = &[1, 2, 3];
    }
    let first = op!(|x: u64| {
        let mut items: &[u64] = &[x];
        reset(&mut items);
        items[0]
    });
    assert_eq!(device().reduce(constant(7, 1).map(first), 0, Plus)?, 1);
    Ok(())
}

#[test]
fn traits_cross_crates() -> Result<()> {
    #[derive(Clone, Copy, Element)]
    struct Square(u8);
    #[device]
    impl Measured for Square {
        fn size(&self) -> u8 {
            self.0 * self.0
        }
    }
    let sizes = op!(|x| Square(x).twice()
        + (Extent::of(x) + Extent::of(9)).size()
        + Reading::Exact(x).or(0));
    assert_eq!(device().reduce(constant(3, 1).map(sizes), 0, Plus)?, 18 + 6 + 3);
    Ok(())
}

#[test]
fn a_renamed_variant_is_refused() {
    #[device]
    #[expect(dead_code, reason = "two variants are only named")]
    enum Bound {
        Low(u8),
        High(u8),
        Near { at: u8 },
        Far { at: u8 },
    }
    use Bound::{Far as Near, High as Low};
    use Reading::Exact as Precise;

    fn refusal(
        op: impl OpOn<<Interpreter as impel::backend::Backend>::System, (u8,), Output = bool>,
    ) -> String {
        device().count_if(constant(3, 1), op).unwrap_err().to_string()
    }
    assert!(refusal(op!(|x| Precise(x).or(0) > 0)).contains("`Precise`"));
    assert!(refusal(op!(|x| matches!(Low(x), Bound::High(3)))).contains("`Low`"));
    assert!(refusal(op!(|x| matches!(&Bound::High(x), Low(..)))).contains("`Low`"));
    assert!(refusal(op!(|at| matches!(Near { at }, Bound::Far { at: 3 }))).contains("`Near`"));
    assert!(refusal(op!(|at| matches!(Bound::Far { at }, Near { .. }))).contains("`Near`"));
}

#[test]
fn recursion_through_a_closure_is_refused() {
    #[device]
    fn apply(step: impl Fn(u32) -> u32, x: u32) -> u32 {
        step(x)
    }
    #[device]
    fn is_odd(x: u32) -> u32 {
        if x == 0 { 0 } else { apply(|x| is_even(x - 1), x) }
    }
    #[device]
    fn is_even(x: u32) -> u32 {
        if x == 0 { 1 } else { is_odd(x - 1) }
    }
    let refused = device().reduce(constant(3, 1).map(op!(is_odd)), 0, Plus);
    assert!(matches!(refused, Err(Error::Unsupported(what)) if what.contains("recursive")));
}

#[test]
#[expect(non_upper_case_globals, reason = "it hides the variant")]
fn a_constant_named_none_keeps_its_value() -> Result<()> {
    const None: Option<u8> = Some(1);
    let numbers = op!(|x| u8::from(matches!(Some(x), None)) + None.unwrap_or(5));
    assert_eq!(device().reduce(constant(1, 1).map(numbers), 0, Plus)?, 2);
    Ok(())
}

#[test]
fn an_own_cmp_is_refused() {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Element)]
    struct Backwards(u8);
    impl Backwards {
        // Without this, the call does not compile.
        #[must_use]
        fn cmp(&self, other: &Self) -> std::cmp::Ordering {
            other.0.cmp(&self.0)
        }
    }
    let refused =
        device().count_if(constant(3, 1), op!(|x| Backwards(x).cmp(&Backwards(2)).is_lt()));
    assert!(matches!(refused, Err(Error::Unsupported(what)) if what.contains("Backwards")));
}

#[test]
fn changing_what_a_closure_may_have_moved_is_refused() {
    let is_empty = op!(|x: u8| {
        let mut range = 0..x;
        let mut shorten = || range.start += 1;
        shorten();
        range.start == range.end
    });
    assert!(
        matches!(device().count_if(constant(1, 1), is_empty), Err(Error::Unsupported(what)) if what.contains("`Copy`"))
    );
}

#[test]
fn a_macros_derives_are_seen_below_that_of_element() -> Result<()> {
    macro_rules! declare {
        ($(#[$attribute:meta])* $name:ident) => {
            #[derive(Element)]
            $(#[$attribute])*
            struct $name(u8);
        };
    }
    declare!(
        #[derive(Clone, Copy, PartialEq)]
        Label
    );
    assert_eq!(device().count_if(counting(0..9), op!(|x| Label(x) == Label(4)))?, 1);
    Ok(())
}

#[test]
fn comparing_a_reference_with_a_value_is_refused() {
    #[derive(Clone, Copy, PartialEq, Element)]
    struct Label(u8);
    impl PartialEq<Label> for &Label {
        fn eq(&self, _: &Label) -> bool {
            true
        }
    }
    let are_equal = op!(|x| {
        let label = &Label(x);
        label == Label(0)
    });
    assert!(matches!(device().count_if(constant(3, 1), are_equal), Err(Error::Unsupported(_))));
}

#[test]
fn a_type_with_no_total_order_keeps_its_own_cmp_and_into() -> Result<()> {
    #[derive(Clone, Copy, PartialEq, PartialOrd, Element)]
    #[repr(u8)]
    enum Level {
        Low,
        High,
    }
    #[device]
    impl Level {
        fn cmp(&self, other: &Self) -> u8 {
            *self as u8 + *other as u8
        }

        fn into(self) -> u8 {
            10 + self as u8
        }
    }
    let sums = [Level::Low, Level::High].map(|level| level.cmp(&level) + level.into());
    let (exec, sum) = (device(), op!(|level: Level| level.cmp(&level) + level.into()));
    assert_eq!(exec.collect(exec.upload(&[Level::Low, Level::High])?.map(sum))?.to_vec()?, sums);
    Ok(())
}

#[test]
#[expect(deprecated)]
fn a_deprecated_trait_can_be_used() -> Result<()> {
    #[device]
    #[deprecated]
    trait Doubles: Copy {
        fn doubled(self) -> u8;
    }
    #[device]
    impl Doubles for u8 {
        fn doubled(self) -> u8 {
            2 * self
        }
    }
    let is_six = op!(|x: u8| x.doubled() == 6);
    assert_eq!(device().count_if(counting(0..9), is_six)?, 1);
    Ok(())
}
