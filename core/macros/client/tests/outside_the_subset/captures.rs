use impel::prelude::*;

struct Scale(f32);

impl Scale {
    fn apply(&self, v: &mut [f32]) {
        let _ = Seq.transform_in_place(v, op!(|x| x * self.0));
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

fn a_host_slice<P: ExecutionPolicy<System = AutoSystem>>(exec: &P, table: &[u32]) {
    let _ = exec.collect(counting(0..1usize).map(op!(|i| table[i])));
}

fn main() {}
