//! Branches and loops, and the values that come out of them.

use spirv::{LoopControl, Op, StorageClass};

use super::Lowering;
use super::builder::{Branch, U32};
use super::large::bytes;
use super::place::Place;
use super::words::{Data, Word};

impl Lowering<'_> {
    pub fn begin_if(&mut self, condition: Word) -> Branch {
        let condition = self.code.flag(condition);
        self.code.begin_if(condition)
    }

    /// Takes the words that the arm gives, and returns them in a form that outlasts it.
    pub fn end_first_arm(&mut self, branch: &mut Branch, words: &[Word]) -> Vec<Word> {
        let settled = if self.is_large(4 * words.len()) {
            let variable = self.variable(&bytes(4 * words.len()));
            self.store(&variable, &Data { ty: variable.ty.clone(), words: words.into() });
            variable.stored_words()
        } else {
            words.iter().map(|&word| Word::Bits(self.code.bits(word))).collect()
        };
        self.code.begin_else(branch);
        settled
    }

    /// Gives the words of the arm that ran.
    pub fn end_second_arm(&mut self, branch: Branch, first: &[Word], second: &[Word]) -> Vec<Word> {
        assert_eq!(first.len(), second.len(), "the arms of an `if` differ, in {:?}", self.calls);
        if let [Word::Stored(id, _), ..] = *first {
            let variable = Place::of_variable(id, StorageClass::Function, &bytes(4 * first.len()));
            self.store(&variable, &Data { ty: variable.ty.clone(), words: second.into() });
            self.code.end_if(branch, &[]);
            return first.into();
        }
        let pairs = first.iter().zip(second).map(|(&a, &b)| [a, b].map(|it| self.code.bits(it)));
        let pairs = Vec::from_iter(pairs);
        self.code.end_if(branch, &pairs).into_iter().map(Word::Bits).collect()
    }

    pub fn only_if(&mut self, condition: Word, action: impl FnOnce(&mut Self)) {
        let mut branch = self.begin_if(condition);
        action(self);
        self.code.begin_else(&mut branch);
        self.code.end_if(branch, &[]);
    }

    pub fn select(&mut self, condition: Word, yes: &[Word], no: &[Word]) -> Vec<Word> {
        if self.is_large(4 * yes.len()) {
            let mut branch = self.begin_if(condition);
            let yes = self.end_first_arm(&mut branch, yes);
            return self.end_second_arm(branch, &yes, no);
        }
        let condition = self.code.flag(condition);
        let pick = |(&yes, &no)| {
            let operands = [condition, self.code.bits(yes), self.code.bits(no)];
            Word::Bits(self.code.emit(Op::Select, U32, &operands))
        };
        yes.iter().zip(no).map(pick).collect()
    }

    /// A loop that only a `break` ends.
    pub fn repeat(&mut self, round: impl FnOnce(&mut Self)) {
        self.code.begin_loop(if self.target.is_mesa {
            LoopControl::DONT_UNROLL
        } else {
            LoopControl::NONE
        });
        round(self);
        self.code.end_loop();
    }

    /// A block that a `break` can leave, which in SPIR-V is a loop of one round.
    pub fn block(&mut self, body: impl FnOnce(&mut Self)) {
        self.code.begin_loop(LoopControl::NONE);
        body(self);
        self.break_if(Word::Known(1));
        self.code.end_loop();
    }

    pub fn break_if(&mut self, condition: Word) {
        let condition = self.code.flag(condition);
        self.code.break_if(condition);
    }
}
