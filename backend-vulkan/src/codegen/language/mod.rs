//! The language of the files in `kernels/`, which `kernels/README.md` describes.

mod evaluate;
mod intrinsics;
mod syntax;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use impel_core::kernel::ir::{FunctionId, Ty};
pub use syntax::Name;
use syntax::{Item, parse};

use super::place::Place;
use super::view::View;
use super::words::{Data, Word};

macro_rules! files {
    ($($path:literal)+) => { [$(($path, include_str!(concat!("../../../kernels/", $path)))),+] };
}

static FILES: LazyLock<HashMap<Name, Vec<(Name, Item)>>> = LazyLock::new(|| {
    let files = files! {
        "block/look_back.rs" "block/tile.rs" "block/tree.rs"
        "by_key/reduce_runs.rs"
        "elementwise/copy.rs"
        "language/atomics.rs" "language/exact.rs" "language/faults.rs" "language/floats.rs"
        "language/integers.rs" "language/prelude.rs" "language/wide.rs"
        "memory/move_bytes.rs"
        "scan/scan.rs"
        "scatter/count.rs" "scatter/fill_bins.rs" "scatter/scatter.rs"
        "select/select.rs"
        "sort/digits.rs" "sort/sweep_digit.rs"
        "views/runs.rs"
    };
    files.into_iter().map(|(path, text)| (path, parse(path, text))).collect()
});

pub type Items = HashMap<Name, &'static Item>;

/// The items of a file, of the prelude, and of all that those use.
pub fn items_of(file: Name) -> Items {
    let (mut items, mut unread) = (Items::new(), vec![file, "language/prelude.rs"]);
    while let Some(file) = unread.pop() {
        for (name, item) in &FILES[file] {
            match (items.insert(name, item), item) {
                (None, Item::Use) => unread.push(name),
                (None, _) | (_, Item::Use) => {}
                _ => panic!("{file} defines {name} again"),
            }
        }
    }
    items
}

/// What an expression gives while a kernel is lowered. A type is any value that has it.
#[derive(Clone, Debug)]
pub enum Value {
    /// A number that has no type yet.
    Integer(i128),
    Float(f64),
    Data(Data),
    Place(Place),
    List(Vec<Value>),
    /// An array in the workgroup's memory, by the places of its first item.
    Shared(Box<Value>),
    View(Rc<View>),
    Operator(FunctionId),
}

impl Value {
    pub const UNIT: Self = Self::List(Vec::new());

    pub fn truth(holds: bool) -> Self {
        Self::Data(Data { ty: Ty::BOOL, words: vec![Word::Known(holds.into())] })
    }

    pub fn ty(&self) -> &Ty {
        match self {
            Self::Data(Data { ty, .. }) | Self::Place(Place { ty, .. }) => ty,
            _ => panic!("{self:?} has no type"),
        }
    }

    fn is_untyped(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Float(_))
    }

    fn has_untyped_part(&self) -> bool {
        self.leaves().into_iter().any(Self::is_untyped)
    }

    /// The same lists, with other leaves.
    fn map(self, change: &mut dyn FnMut(Self) -> Self) -> Self {
        match self {
            Self::List(parts) => {
                Self::List(parts.into_iter().map(|part| part.map(change)).collect())
            }
            leaf => change(leaf),
        }
    }

    fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::List(parts) => parts.iter().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }

    /// Those of all its typed parts.
    fn words(&self) -> Vec<Word> {
        let own =
            |leaf: &Self| if let Self::Data(data) = leaf { data.words.clone() } else { Vec::new() };
        self.leaves().into_iter().flat_map(own).collect()
    }

    /// A value of the same type, which has these words and then zeroes.
    fn with_words(self, words: &[Word]) -> Self {
        let mut words = words.iter().copied();
        self.map(&mut |leaf| match leaf {
            Self::Data(data) => {
                let own =
                    data.words.iter().map(|_| words.next().unwrap_or(Word::Known(0))).collect();
                Self::Data(Data { words: own, ..data })
            }
            other => other,
        })
    }
}
