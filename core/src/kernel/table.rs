use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

use once_cell::sync::OnceCell;

use super::Named;
use crate::Result;

/// The kernels that a device has made. They last as long as the process.
pub struct KernelTable<K: 'static>(RwLock<BTreeMap<Vec<TypeId>, Vec<Slot<K>>>>);

/// A plan, and its kernel once that is made.
type Slot<K> = (Box<dyn Any + Send + Sync>, &'static OnceCell<K>);

impl<K> Default for KernelTable<K> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K> KernelTable<K> {
    /// The kernel for a plan and for arguments of these types. The plan is any value that holds the
    /// backend's other choices. Only the first call for each asks `make`, and others wait for that one.
    pub fn get<P>(
        &self,
        plan: &P,
        arguments: &[Named],
        make: impl FnOnce() -> Result<K>,
    ) -> Result<&'static K>
    where
        P: Any + Clone + PartialEq + Send + Sync,
    {
        let keys = Vec::from_iter(arguments.iter().map(|(_, argument)| argument.key()));
        let find = |slots: &Vec<Slot<K>>| {
            slots.iter().find(|(own, _)| own.downcast_ref() == Some(plan)).map(|slot| slot.1)
        };
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&keys).and_then(find);
        let cell = known.unwrap_or_else(|| {
            let mut table = self.0.write().unwrap_or_else(PoisonError::into_inner);
            let slots = table.entry(keys).or_default();
            find(slots).unwrap_or_else(|| {
                slots.push_mut((Box::new(plan.clone()), Box::leak(Box::default()))).1
            })
        });
        cell.get_or_try_init(make)
    }
}
