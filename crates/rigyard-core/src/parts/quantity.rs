//! What a number measures. The ranges are far wider than real use: they keep out what would
//! overflow a solver, and leave taste to the designer.

use crate::geometry::PortableMath;
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    pub unit: &'static str,
    pub min: f32,
    pub max: f32,
    /// How much a drag of one point changes it.
    pub step: f32,
}

const fn quantity(unit: &'static str, min: f32, max: f32, step: f32) -> Quantity {
    Quantity { unit, min, max, step }
}

const fn signed(unit: &'static str, max: f32, step: f32) -> Quantity {
    quantity(unit, -max, max, step)
}

pub const PLAIN: Quantity = signed("", 1e6, 0.01);
pub const FRACTION: Quantity = quantity("", 0.0, 1.0, 0.005);
pub const FRICTION: Quantity = quantity("", 0.0, 100.0, 0.005);
pub const FACTOR: Quantity = signed("×", 1000.0, 0.01);
pub const SCALE: Quantity = signed("×", 1e6, 0.01);
pub const UNIT_SCALE: Quantity = quantity("m/unit", 1e-6, 1e6, 0.001);
pub const POSITION: Quantity = signed("m", 1e8, 0.01);
pub const SIZE: Quantity = quantity("m", 1e-5, 1e6, 0.01);
pub const DISTANCE: Quantity = quantity("m", 0.0, 1e6, 0.01);
pub const MARGIN: Quantity = quantity("m", 0.0, 10.0, 0.001);
pub const STATURE: Quantity = quantity("m", 0.02, 20.0, 0.01);
pub const SKIN: Quantity = quantity("m", 0.001, 1.0, 0.001);
pub const STEP_HEIGHT: Quantity = quantity("m", 0.0, 20.0, 0.005);
pub const SLOPE: Quantity = quantity("°", 0.0, 85.0, 0.5);
pub const TURN_RATE: Quantity = quantity("°/s", 0.0, 1e5, 5.0);
pub const GRIP: Quantity = quantity("×", 0.0, 1000.0, 0.01);
pub const CONTROL: Quantity = quantity("m/s²", 0.0, 1e4, 0.1);
pub const PICK_UP: Quantity = quantity("m/s²", 0.01, 1e4, 0.1);
pub const STEP_TIME: Quantity = quantity("s", 0.02, 10.0, 0.005);
pub const AIR_SHARE: Quantity = quantity("", 0.05, 0.8, 0.005);
pub const LEG_SHARE: Quantity = quantity("×", 0.0, 2.0, 0.005);
pub const LEAD: Quantity = quantity("×", 0.0, 2.0, 0.01);
pub const OFFSET: Quantity = signed("m", 20.0, 0.005);
pub const ANGLE: Quantity = signed("°", 1e6, 0.5);
pub const JOINT_ANGLE: Quantity = signed("°", 180.0, 0.5);
pub const TURN_ANGLE: Quantity = signed("°", 360.0, 0.5);
pub const CONE_ANGLE: Quantity = quantity("°", 0.0, 180.0, 0.5);
pub const DURATION: Quantity = quantity("s", 0.0, 1e5, 0.01);
pub const VELOCITY: Quantity = signed("m/s", 400.0, 0.05);
pub const SPEED: Quantity = quantity("m/s", 0.0, 400.0, 0.05);
pub const PACE: Quantity = quantity("m/s", 0.01, 400.0, 0.05);
pub const SPIN: Quantity = signed("°/s", 1e5, 1.0);
pub const ACCELERATION: Quantity = signed("m/s²", 1e4, 0.05);
pub const MASS: Quantity = quantity("kg", 1e-6, 1e9, 0.1);
pub const INERTIA: Quantity = quantity("kg·m²", 1e-12, 1e15, 0.01);
pub const DENSITY: Quantity = quantity("kg/m³", 1e-3, 1e6, 5.0);
pub const DAMPING: Quantity = quantity("/s", 0.0, 1e4, 0.01);
pub const SPRING_RATE: Quantity = quantity("Hz", 0.0, 30.0, 0.02);
pub const SPRING_DAMPING: Quantity = quantity("/s", 0.0, 400.0, 0.1);
pub const MULTIPLE: Quantity = quantity("×", 0.0, 1000.0, 0.01);
pub const FORCE: Quantity = quantity("N", 0.0, 1e12, 5.0);
pub const IMPULSE: Quantity = signed("N·s", 1e9, 0.1);
pub const TORQUE: Quantity = quantity("N·m", 0.0, 1e12, 5.0);
pub const STIFFNESS: Quantity = quantity("N/m", 0.0, 1e12, 5.0);
pub const DRAG: Quantity = quantity("N·s/m", 0.0, 1e12, 0.5);
pub const TURN_STIFFNESS: Quantity = quantity("N·m/rad", 0.0, 1e12, 1.0);
pub const TURN_DRAG: Quantity = quantity("N·m·s/rad", 0.0, 1e12, 0.1);
pub const EDGE_STIFFNESS: Quantity = quantity("N/m", 1e-3, 1e12, 5.0);
pub const PRESSURE: Quantity = quantity("Pa", 1e-3, 1e12, 50.0);
pub const INFLATION: Quantity = quantity("×", 0.01, 100.0, 0.005);
pub const STRAIN: Quantity = quantity("", 0.0, 100.0, 0.002);
pub const TEAR_STRAIN: Quantity = quantity("", 0.01, 100.0, 0.002);
pub const ROW_POINTS: Quantity = quantity("", 2.0, 512.0, 0.1);
pub const ROPE_SEGMENTS: Quantity = quantity("", 1.0, 2000.0, 0.1);
pub const CELLS: Quantity = quantity("", 1.0, 64.0, 0.05);
pub const HALVINGS: Quantity = quantity("", 0.0, 3.0, 0.02);
pub const STEPS: Quantity = quantity("", 1.0, 200.0, 0.1);
pub const SEGMENTS: Quantity = quantity("", 2.0, 64.0, 0.1);
pub const VERTICES: Quantity = quantity("", 4.0, 256.0, 0.2);
pub const PIECES: Quantity = quantity("", 1.0, 128.0, 0.1);
pub const WALKERS: Quantity = quantity("", 0.0, 1e5, 1.0);
pub const WALK_TIME: Quantity = quantity("s", 0.0, 3600.0, 0.1);
pub const SEED: Quantity = quantity("", 0.0, u32::MAX as f32, 0.1);
pub const SUBSTEPS: Quantity = quantity("", 1.0, 64.0, 0.1);
pub const TICK_RATE: Quantity = quantity("Hz", 10.0, 1000.0, 0.5);
pub const SWEEP_STEPS: Quantity = quantity("×", 2.0, 100.0, 0.1);
pub const SOFT_REACH: Quantity = quantity("", 0.0, 0.5, 0.001);
pub const WORK: Quantity = quantity("", 100.0, 1e7, 50.0);
pub const STRENGTH: Quantity = quantity("×", 0.0, 25.0, 0.01);
pub const HEFT: Quantity = quantity("×", 0.01, 100.0, 0.01);
pub const DRIVE_FREQUENCY: Quantity = quantity("Hz", 0.05, 10.0, 0.02);
pub const THROWS: Quantity = quantity("", 1.0, 500.0, 0.1);
pub const SETTLING: Quantity = quantity("s", 0.0, 60.0, 0.02);

impl Quantity {
    /// Says what is wrong with `value`, if anything is.
    pub fn check(&self, value: f32) -> Result<(), String> {
        if (self.min..=self.max).contains(&value) {
            return Ok(());
        }
        let wanted = format!("from {} to {} {}", self.min, self.max, self.unit);
        Err(format!("is {value}, but must be a number {}", wanted.trim_end()))
    }
}

/// About four digits, without trailing zeros.
pub fn short(value: f32) -> String {
    if value != 0.0 && value.abs() < 1e-3 {
        return format!("{value:.1e}");
    }
    let whole_digits = value.abs().max(1.0).portable_log10() as usize + 1;
    let text = format!("{:.*}", 4_usize.saturating_sub(whole_digits), value + 0.0);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}

/// Such as `0.00702 m` or `45°`.
pub fn with_unit(value: f32, unit: &str) -> String {
    let number =
        if (1e-5..0.1).contains(&value.abs()) { to_digits(value, 3).to_string() } else { short(value) };
    format!("{number}{}{unit}", if unit.is_empty() || unit == "°" { "" } else { " " })
}

/// Such as `Speed (m/s)`, or the title alone where there is no unit.
pub fn titled(title: &str, unit: &str) -> String {
    if unit.is_empty() { title.to_owned() } else { format!("{title} ({unit})") }
}

/// The nearest number that has only this many digits, as a person would type it.
pub fn to_digits(value: f32, digits: usize) -> f32 {
    format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value)
}
