#![allow(deprecated)]

mod shapes {
    use impel::prelude::*;

    // A deprecated trait's calls are checked too.
    #[device]
    #[deprecated]
    pub trait Shape {
        fn size(&self) -> u32;

        fn doubled(self) -> Self;
    }

    #[device]
    impl Shape for crate::squares::Square {
        fn size(&self) -> u32 {
            self.0 * self.0
        }

        fn doubled(self) -> Self {
            Self(2 * self.0)
        }
    }
}

mod squares {
    use impel::prelude::*;

    use crate::shapes::Shape;

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Element)]
    pub struct Square(pub u32);

    impl Square {
        fn size(&self) -> u32 {
            self.0
        }
    }

    mod backwards {
        use impel::prelude::*;

        use super::Square;

        impl Square {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                other.0.cmp(&self.0)
            }
        }

        #[device]
        fn _is_less(a: Square, b: Square) -> bool {
            a.cmp(&b).is_lt()
        }
    }

    #[device]
    pub fn hidden_by_a_private_method(square: Square) -> u32 {
        square.doubled().size()
    }

    #[device]
    pub fn through_a_bound<T: Shape>(shape: T) -> u32 {
        shape.doubled().size()
    }

    pub fn in_an_operator(squares: &[Square]) -> impel::Result<usize> {
        Seq.count_if(squares, op!(|square| square.size() > 1))
    }
}

fn main() {
    squares::hidden_by_a_private_method(squares::Square(1));
    squares::through_a_bound(squares::Square(1));
    squares::in_an_operator(&[]).unwrap();
}
