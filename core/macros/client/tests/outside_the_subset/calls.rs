use impel::prelude::*;

fn plain(x: u32) -> u32 {
    x
}

#[derive(Clone, Copy, Element)]
struct Meters(u32);

impl Meters {
    fn new(x: u32) -> Self {
        Self(x)
    }

    fn abs(self) -> u32 {
        self.0
    }
}

impl From<Meters> for u32 {
    fn from(meters: Meters) -> u32 {
        meters.0 + 1
    }
}

trait Root {
    fn sqrt(self) -> Self;
}

impl Root for u32 {
    fn sqrt(self) -> u32 {
        self / 2
    }
}

fn main() {
    let v = &mut [1u32][..];
    let _ = Seq.transform_in_place(&mut *v, op!(|x| plain(x) + 1));
    let _ = Seq.transform_in_place(&mut *v, op!(plain));
    let _ = Seq.transform_in_place(&mut *v, op!(|x| Meters::new(x).0));
    let _ = Seq.transform_in_place(&mut *v, op!(|x| Meters(x).abs()));
    let _ = Seq.transform_in_place(&mut *v, op!(|x| u32::from(Meters(x))));
    let _ = Seq.transform_in_place(&mut *v, op!(|x| x.sqrt()));
    let _ = Seq.transform_in_place(&mut *v, op!(|x| x.ilog10()));
    let table = vec![1u32];
    let _ = Seq.transform_in_place(&mut *v, op!(|x| x + table.is_sorted() as u32));
}
