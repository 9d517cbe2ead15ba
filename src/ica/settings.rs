//! An algorithm's settings by name, so that a binding need not know each algorithm.

use std::collections::HashMap;

use ndarray::Array2;

use crate::numerics::{Error, Result};

/// The value of one setting.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Setting {
    Flag(bool),
    Whole(u64),
    Number(f64),
    Text(String),
    Matrix(Array2<f64>),
}

/// Settings by name. One that is not set is absent.
#[derive(Clone, Debug, Default)]
pub struct Settings(pub HashMap<String, Setting>);

impl Settings {
    pub(super) fn optional<T: TryFrom<Setting>>(&self, name: &str) -> Result<Option<T>> {
        let converted = self.0.get(name).map(|setting| setting.clone().try_into());
        converted.transpose().map_err(|_| Error::Argument(format!("{name} is of the wrong type")))
    }

    pub(super) fn required<T: TryFrom<Setting>>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| Error::Argument(format!("{name} must be set")))
    }
}

macro_rules! conversions {
    ($($variant:ident: $type:ty),*) => {$(
        impl TryFrom<Setting> for $type {
            type Error = ();

            fn try_from(setting: Setting) -> std::result::Result<Self, ()> {
                if let Setting::$variant(value) = setting { Ok(value as $type) } else { Err(()) }
            }
        }
    )*};
}
conversions!(Flag: bool, Whole: u64, Whole: usize, Number: f64, Text: String, Matrix: Array2<f64>);
