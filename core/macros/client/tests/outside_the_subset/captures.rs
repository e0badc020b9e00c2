use impel::prelude::*;

struct Scale(f32, String);

impl Scale {
    fn apply(&self, v: &mut [f32]) {
        let _ = Seq.transform_in_place(v, op!(|x| { let _name = &self.1; x * self.0 }));
    }
}

fn a_string(v: &mut [usize], name: String) {
    let _ = Seq.transform_in_place(v, op!(|x| { let _name = &name; x }));
}

fn assigned(v: &mut [u32], mut total: u32) {
    let _ = Seq.transform_in_place(v, op!(|x| {
        total = x;
        x
    }));
}

fn a_function(v: &mut [u32]) {
    #[device]
    fn twice(x: u32) -> u32 {
        2 * x
    }
    let _ = Seq.transform_in_place(v, op!(|x| Some(x).map_or(0, twice)));
}

fn a_host_slice<P: ExecutionPolicy<System = AutoSystem>>(exec: &P, table: &[u32]) {
    let _ = exec.collect(counting(0..1usize).map(op!(|i| table[i])));
}

fn main() {}
