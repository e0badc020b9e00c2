//! Keeps large values in variables, and moves them by loops. A driver can take minutes over a kernel that
//! moves each of their words with an instruction of its own.

use impel_core::kernel::ir::{BinOp, ScalarTy, Ty};
use spirv::StorageClass;

use super::place::{Place, Root};
use super::words::{Data, Word, ZERO};
use super::{Header, Lowering};

/// What one round moves.
const CHUNK_BYTES: usize = 16;

pub fn bytes(len: usize) -> Ty {
    Ty::Array(Ty::Scalar(ScalarTy::unsigned(1)).into(), len)
}

impl Place {
    /// Those of a whole variable, which must not change afterwards.
    pub fn stored_words(&self) -> Vec<Word> {
        let Root::Variable(id, ..) = self.root else { unreachable!("it is a variable") };
        (0..self.ty.size().div_ceil(4) as u32).map(|at| Word::Stored(id, at)).collect()
    }
}

/// How many words from the first are all zero, or lie side by side in one variable.
fn stretch(words: &[Word]) -> usize {
    let follows = |&(at, &word): &(u32, &Word)| match words[0] {
        Word::Stored(id, first) => word == Word::Stored(id, first + at),
        first => first == ZERO && word == ZERO,
    };
    (0..).zip(words).take_while(follows).count()
}

impl Lowering<'_> {
    pub fn is_large(&self, bytes: usize) -> bool {
        bytes > if self.target.has_long_tiles { 512 } else { 64 }
    }

    pub fn load_large(&mut self, place: &Place) -> Data {
        let (size, copy) = (place.ty.size(), self.variable(&place.ty));
        self.move_chunks(Some(place), &copy, size / CHUNK_BYTES);
        let mut words = copy.stored_words();
        words.truncate(size / CHUNK_BYTES * CHUNK_BYTES / 4);
        words.extend(self.load(&place.part((4 * words.len(), &bytes(size % CHUNK_BYTES)))).words);
        Data { ty: place.ty.clone(), words }
    }

    pub fn store_large(&mut self, place: &Place, data: &Data) {
        let (mut done, size) = (0, place.ty.size());
        while done < size {
            let words = &data.words[done / 4..];
            let chunks = (4 * stretch(words)).min(size - done) / CHUNK_BYTES;
            if chunks < 2 {
                let ty = bytes((size - done).min(CHUNK_BYTES));
                let words = words[..ty.size().div_ceil(4)].into();
                self.store(&place.part((done, &ty)), &Data { ty, words });
                done += CHUNK_BYTES;
                continue;
            }
            let source = match words[0] {
                Word::Stored(id, first) => {
                    let variable = Place::of_variable(id, StorageClass::Function, &Ty::Unit);
                    Some(variable.part((4 * first as usize, &Ty::Unit)))
                }
                _ => None,
            };
            self.move_chunks(source.as_ref(), &place.part((done, &Ty::Unit)), chunks);
            done += chunks * CHUNK_BYTES;
        }
    }

    /// With no source, it writes zeroes.
    fn move_chunks(&mut self, from: Option<&Place>, to: &Place, count: usize) {
        let number = |number| Data::known(ScalarTy::unsigned(4), number as u128);
        let (chunk, counter) = (bytes(CHUNK_BYTES), self.local(&number(0)));
        // NVIDIA's compiler unrolls a loop whose end it knows, even when told not to, and then takes ten times as long.
        let zero = Data::scalar(ScalarTy::unsigned(4), &[self.header_word(Header::ZERO)]);
        let end = self.binary(BinOp::Add, &number(count), &zero);
        self.repeat(|this| {
            let round = this.load(&counter);
            let [from, to] = [from, Some(to)]
                .map(|it| Some(this.step(&it?.part((0, &chunk)), &round, CHUNK_BYTES)));
            let data = from.map_or_else(|| Data::zeroed(&chunk), |from| this.load(&from));
            this.store(&to.expect("it was given"), &data);
            let next = this.binary(BinOp::Add, &round, &number(1));
            this.store(&counter, &next);
            let is_done = this.binary(BinOp::Eq, &next, &end);
            this.break_if(is_done.words[0]);
        });
    }
}
