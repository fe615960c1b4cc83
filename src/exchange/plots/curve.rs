//! One signal of one object, over the exported ticks.

use crate::sim::series::{Sample, Series};

pub(crate) struct ExportedCurve<'a> {
    pub object: &'a str,
    pub series: Series,
    pub samples: Vec<Sample>,
}
