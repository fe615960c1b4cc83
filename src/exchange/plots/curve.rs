//! One signal of one object, over the exported ticks.

use crate::sim::series::{Sample, Series};

pub struct Curve<'a> {
    pub object: &'a str,
    pub series: Series,
    pub samples: Vec<Sample>,
}
