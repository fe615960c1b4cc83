//! All integration tests, in one binary so that they link once.

mod characters;
mod support;
