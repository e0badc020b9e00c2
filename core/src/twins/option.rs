//! `Option` and `Result`. Their `unwrap` is built in, so that its fault names the user's line.

use impel_macros::twins;

use crate::element::DeviceValue;

#[twins]
pub trait Options<T: DeviceValue> {
    fn is_some(self: &Option<T>) -> bool {
        matches!(self, Some(_))
    }

    fn is_none(self: &Option<T>) -> bool {
        matches!(self, None)
    }

    fn is_some_and(self: Option<T>, test: impl FnOnce(T) -> bool) -> bool {
        if let Some(value) = self { test(value) } else { false }
    }

    fn unwrap_or(self: Option<T>, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self: Option<T>, default: F) -> T {
        if let Some(value) = self { value } else { default() }
    }

    fn or(self: Option<T>, other: Option<T>) -> Option<T> {
        if let Some(_) = self { self } else { other }
    }

    fn map<U: DeviceValue, F: FnOnce(T) -> U>(self: Option<T>, change: F) -> Option<U> {
        Some(change(self?))
    }

    fn map_or<U: DeviceValue, F: FnOnce(T) -> U>(self: Option<T>, default: U, change: F) -> U {
        if let Some(value) = self { change(value) } else { default }
    }

    fn and_then<U: DeviceValue, F: FnOnce(T) -> Option<U>>(self: Option<T>, next: F) -> Option<U> {
        next(self?)
    }

    fn filter<F: FnOnce(&T) -> bool>(self: Option<T>, test: F) -> Option<T> {
        if test(&self?) { self } else { None }
    }

    fn ok_or<E: DeviceValue>(self: Option<T>, error: E) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error) }
    }
}

impl<T: DeviceValue> Options<T> for Option<T> {}

#[twins]
pub trait OptionsOfReferences<T: DeviceValue> {
    fn copied(self: Option<&T>) -> Option<T> {
        Some(*self?)
    }
}

impl<T: DeviceValue> OptionsOfReferences<T> for Option<&T> {}

#[twins]
pub trait Results<T: DeviceValue, E: DeviceValue> {
    fn is_ok(self: &Result<T, E>) -> bool {
        matches!(self, Ok(_))
    }

    fn is_err(self: &Result<T, E>) -> bool {
        matches!(self, Err(_))
    }

    fn ok(self: Result<T, E>) -> Option<T> {
        if let Ok(value) = self { Some(value) } else { None }
    }

    fn unwrap_or(self: Result<T, E>, default: T) -> T {
        if let Ok(value) = self { value } else { default }
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self: Result<T, E>, default: F) -> T {
        match self {
            Ok(value) => value,
            Err(error) => default(error),
        }
    }

    fn map<U: DeviceValue, F: FnOnce(T) -> U>(self: Result<T, E>, change: F) -> Result<U, E> {
        Ok(change(self?))
    }

    fn map_err<U: DeviceValue, F: FnOnce(E) -> U>(self: Result<T, E>, change: F) -> Result<T, U> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(change(error)),
        }
    }

    fn and_then<U: DeviceValue, F: FnOnce(T) -> Result<U, E>>(
        self: Result<T, E>,
        next: F,
    ) -> Result<U, E> {
        next(self?)
    }
}

impl<T: DeviceValue, E: DeviceValue> Results<T, E> for Result<T, E> {}

#[twins]
pub trait Bools {
    fn then_some<T: DeviceValue>(self: bool, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }

    fn then<T: DeviceValue, F: FnOnce() -> T>(self: bool, make: F) -> Option<T> {
        if self { Some(make()) } else { None }
    }
}

impl Bools for bool {}
