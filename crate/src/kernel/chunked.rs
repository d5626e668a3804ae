//! A growing list whose copies share their items, so that a copy of a whole run is cheap.
//!
//! The persistent vectors of libraries are trees, with an allocation for each item and one for each
//! empty list. Most lists of a run are empty or short, and the search makes thousands a second.

use std::hash::{Hash, Hasher};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

const CHUNK: usize = 64;

#[derive(Clone, PartialEq, Eq)]
pub struct Chunked<T> {
    /// Each has `CHUNK` items.
    full: Option<Rc<Vec<Rc<Vec<T>>>>>,
    /// The rest: at least one item, unless the list is empty.
    last: Option<Rc<Vec<T>>>,
    len: usize,
}

impl<T> Default for Chunked<T> {
    fn default() -> Self {
        Self { full: None, last: None, len: 0 }
    }
}

impl<T> Chunked<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, at: usize) -> Option<&T> {
        if at >= self.len {
            return None;
        }
        let full = self.full.as_ref().and_then(|full| full.get(at / CHUNK));
        full.or(self.last.as_ref())?.get(at % CHUNK)
    }

    pub fn first(&self) -> Option<&T> {
        self.get(0)
    }

    pub fn last(&self) -> Option<&T> {
        self.last.as_ref()?.last()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        (0..self.len).map(|at| &self[at])
    }
}

impl<T: Clone> Chunked<T> {
    pub fn get_mut(&mut self, at: usize) -> Option<&mut T> {
        let chunk = match at / CHUNK {
            _ if at >= self.len => return None,
            chunk if chunk == (self.len - 1) / CHUNK => self.last.as_mut()?,
            chunk => &mut Rc::make_mut(self.full.as_mut()?)[chunk],
        };
        Rc::make_mut(chunk).get_mut(at % CHUNK)
    }

    pub fn push(&mut self, item: T) {
        if let Some(last) = self.last.take_if(|last| last.len() == CHUNK) {
            Rc::make_mut(self.full.get_or_insert_default()).push(last);
        }
        Rc::make_mut(self.last.get_or_insert_default()).push(item);
        self.len += 1;
    }
}

impl<T> Index<usize> for Chunked<T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        self.get(at).expect("the index is within the list")
    }
}

impl<T: Clone> IndexMut<usize> for Chunked<T> {
    fn index_mut(&mut self, at: usize) -> &mut T {
        self.get_mut(at).expect("the index is within the list")
    }
}

impl<T: Hash> Hash for Chunked<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len.hash(state);
        self.iter().for_each(|item| item.hash(state));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Random;

    #[test]
    fn it_does_what_a_vector_does_and_leaves_its_copies_alone() {
        for seed in 0..40 {
            let mut random = Random::new(seed);
            let (mut list, mut vector) = (Chunked::default(), Vec::new());
            let mut copies = Vec::new();
            for step in 0..400 {
                let at = random.between(0, vector.len() as u64) as usize;
                match random.between(0, 7) {
                    0..=5 => {
                        list.push(step);
                        vector.push(step);
                    }
                    6 => {
                        list.get_mut(at).into_iter().for_each(|item| *item = -step);
                        vector.get_mut(at).into_iter().for_each(|item| *item = -step);
                    }
                    _ => copies.push((list.clone(), vector.clone())),
                }
                assert_eq!(
                    (list.get(at), list.last()),
                    (vector.get(at), vector.last()),
                    "seed {seed}"
                );
            }
            assert!(copies.iter().all(|(list, vector)| list.iter().eq(vector)), "seed {seed}");
        }
    }
}
