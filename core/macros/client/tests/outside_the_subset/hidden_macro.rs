macro_rules! matches {
    ($value:expr, $pattern:pat) => {
        $value > 0
    };
}

#[impel::device]
fn is_zero(x: u8) -> bool {
    matches!(x, 0)
}

fn main() {}
