// The atomics that the hardware lacks.

fn changed(old: _, operand: _) -> _ {
    if is_float(operand) {
        (transmute(old, operand) + operand).to_bits()
    } else {
        !(old & operand.to_bits())
    }
}

fn change_by_swaps<T>(address: u64, operand: T) -> T {
    let mut seen = atomic_load(at(address, unsigned(T)));
    loop {
        let (old, new) = (seen, changed(seen, operand));
        // Many threads may be adding zeroes, which need not fight to change nothing.
        if new != old {
            seen = atomic_swap_if(at(address, old), new, old);
        }
        if seen == old {
            break;
        }
    }
    transmute(seen, T)
}

fn fetch_nand<T>(address: u64, operand: T) -> T {
    change_by_swaps(address, operand)
}

// The hardware's addition may take subnormals for zero, which cannot show beside a larger number.
fn add_float<T>(address: u64, term: T) -> T {
    let hardware_adds = if bits(T) == 32 { ADDS_F32 } else { ADDS_F64 };
    if hardware_adds && exponent_field(term) > fraction_bits(T) + 4 {
        atomic_add(at(address, T), term)
    } else {
        change_by_swaps(address, term)
    }
}
