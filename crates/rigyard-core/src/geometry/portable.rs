//! Functions of floats that give the same bits on every platform. The standard library's call the system's maths
//! library, and those differ in their last bits. `clippy.toml` keeps them out of the core and the runtime.

use std::ops::Mul;

macro_rules! portable_math {
    ($($name:ident($($other:ident)?) = $libm:ident,)*) => {
        pub trait PortableMath: Copy + Mul<Output = Self> {
            $(fn $name(self $(, $other: Self)?) -> Self;)*

            fn portable_sin_cos(self) -> (Self, Self) {
                (self.portable_sin(), self.portable_cos())
            }

            fn squared(self) -> Self {
                self * self
            }

            fn cubed(self) -> Self {
                self * self * self
            }
        }

        impl PortableMath for f32 {
            $(#[inline] fn $name(self $(, $other: Self)?) -> Self { libm::Libm::<Self>::$libm(self $(, $other)?) })*
        }

        impl PortableMath for f64 {
            $(#[inline] fn $name(self $(, $other: Self)?) -> Self { libm::Libm::<Self>::$libm(self $(, $other)?) })*
        }
    };
}

portable_math! {
    portable_sin() = sin,
    portable_cos() = cos,
    portable_tan() = tan,
    portable_asin() = asin,
    portable_acos() = acos,
    portable_atan() = atan,
    portable_tanh() = tanh,
    portable_exp() = exp,
    portable_ln() = log,
    portable_log10() = log10,
    portable_cbrt() = cbrt,
    portable_atan2(other) = atan2,
    portable_hypot(other) = hypot,
    portable_powf(other) = pow,
}
