// A fault never ends a thread, since others may be waiting for it. The operator gives zeroes instead.
// Only the first fault is reported: later ones may be the doing of those zeroes.

// The site, index and length of the fault that is unwinding an operator, and of one that was the first.
static mut UNWINDING: (u32, u64, u64);
static mut CLAIMED: (u32, u64, u64);
static mut ROUNDS: u32;

// It holds `EPOCH` once any kernel that was submitted with this one has faulted.
const ALARM: u64 = LAUNCH_BUFFER - 16;

fn note_fault(site: u32, index: u64, len: u64) {
    UNWINDING = (site, index, len);
}

fn has_faulted() -> bool {
    UNWINDING.0 != 0
}

// It follows each operator that can fault.
fn claim_fault() {
    if has_faulted() {
        if atomic_swap(at(ALARM, u32), EPOCH) != EPOCH {
            CLAIMED = UNWINDING;
        }
        UNWINDING.0 = 0;
    }
}

// It ends the kernel.
fn report_fault() {
    if CLAIMED.0 != 0 {
        at(REPORT, u64) = CLAIMED.0 as u64;
        at(REPORT + 8, u64) = CLAIMED.1;
        at(REPORT + 16, u64) = CLAIMED.2;
        at(REPORT + 24, u32) = KERNEL;
    }
}

// It ends each round of an operator's loops, since another's zeroes could keep one going for ever.
fn heed_other_faults() {
    ROUNDS += 1;
    if ROUNDS % 256 == 0 && atomic_load(at(ALARM, u32)) == EPOCH {
        UNWINDING.0 = 1;
    }
}

// Once lavapipe has cut one of a thread's loops short, it lets no other go round twice.
fn check_that_loops_still_run() {
    let (mut rounds, wanted) = (0 as u32, 2 + EPOCH % 2);
    while rounds < wanted {
        rounds += 1;
    }
    note_fault(if rounds == wanted { 0 } else { LOOP_CUT as u32 }, 0, 0);
    claim_fault();
}
