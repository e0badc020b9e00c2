//! Lets large variables that are never live together share their room. A driver's time grows with the
//! square of their total size, and a GPU reserves that size for every thread that it can hold.

use std::collections::HashMap;
use std::ops::Range;

use spirv::Op;

use super::builder::Id;

pub struct Variable {
    pub id: Id,
    pub words: u32,
    /// The positions in the code from where it was made to its last use.
    pub life: Range<usize>,
}

/// Makes the code use fewer of the variables, and gives those. They come in the order that they were made.
pub fn share(
    code: &mut [u32],
    loops: &[Range<usize>],
    mut variables: Vec<Variable>,
) -> Vec<Variable> {
    let numbers = HashMap::<_, _>::from_iter(variables.iter().map(|it| it.id).zip(0..));
    let (mut uses, mut at) = (Vec::new(), 0);
    while at < code.len() {
        if code[at] & 0xFFFF == Op::AccessChain as u32
            && let Some(&number) = numbers.get(&code[at + 3])
        {
            // A loop that began after it was made needs it in every round.
            let Variable { life, .. }: &mut Variable = &mut variables[number];
            let around = loops.iter().filter(|it| it.start >= life.start && it.contains(&at));
            life.end = around.map(|it| it.end).fold(at.max(life.end), usize::max);
            uses.push((at + 3, number));
        }
        at += code[at] as usize >> 16;
    }

    let mut kept = Vec::<Variable>::new();
    let place = |own: Variable| {
        let free = kept.iter_mut().filter(|it| it.life.end < own.life.start);
        let Some(host) = free.min_by_key(|it| it.words.abs_diff(own.words)) else {
            return kept.push_mut(own).id;
        };
        (host.words, host.life) = (host.words.max(own.words), own.life);
        host.id
    };
    let hosts = Vec::from_iter(variables.into_iter().map(place));
    uses.into_iter().for_each(|(at, number)| code[at] = hosts[number]);
    kept
}
