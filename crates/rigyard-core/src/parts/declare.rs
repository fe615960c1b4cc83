//! The two macros that declare settings.

/// Declares a struct of settings. A field reads `name: Type = default => QUANTITY`, and its doc
/// comment is its tooltip. Fields at their default are left out of the file.
macro_rules! settings {
    ($(
        $(#[$meta:meta])*
        pub struct $name:ident {
            $( $(#[doc = $help:literal])* $field:ident : $type:ty = $default:expr $(=> $quantity:ident)?, )*
        }
    )*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        $(#[$meta])*
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $( $(#[doc = $help])* pub $field: $type, )*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $( $field: $default, )* }
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let default = Self::default();
                let changed = [$( self.$field != default.$field ),*].into_iter().filter(|&is| is).count();
                let mut fields = serializer.serialize_struct(stringify!($name), changed)?;
                $( if self.$field != default.$field {
                    fields.serialize_field(stringify!($field), &self.$field)?;
                } )*
                fields.end()
            }
        }

        impl $crate::parts::field::Group for $name {}

        impl $crate::parts::field::Setting for $name {
            fn visit(&mut self, parent: &$crate::parts::field::Field, visitor: &mut $crate::parts::field::Visitor) {
                $( let field = parent.child(stringify!($field), concat!($($help),*))
                    $( .measuring($crate::parts::quantity::$quantity) )?;
                $crate::parts::field::Setting::visit(&mut self.$field, &field, visitor); )*
            }
        }
    )*};
}

/// Declares an enum that is chosen from a list. A variant may carry settings of its own. The first
/// variant is the default, and each one's doc comment is its tooltip.
macro_rules! choice {
    ($(
        $(#[$meta:meta])*
        pub enum $name:ident {
            $( $(#[doc = $help:literal])* $variant:ident $(($payload:ty))?, )*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $( $(#[doc = $help])* $variant $(($payload))?, )*
        }

        impl $name {
            /// The variant at `index`, with default settings.
            fn variant(index: usize) -> Self {
                let variants: &[fn() -> Self] = &[$( || Self::$variant $((<$payload>::default()))? ),*];
                variants[index.min(variants.len() - 1)]()
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::variant(0)
            }
        }

        impl $crate::parts::field::Choice for $name {
            fn options(&self) -> &'static [$crate::parts::field::ChoiceOption] {
                &[$( $crate::parts::field::ChoiceOption { name: stringify!($variant), help: concat!($($help),*) } ),*]
            }

            fn chosen(&self) -> usize {
                [$( matches!(self, Self::$variant { .. }) ),*].into_iter().take_while(|&is| !is).count()
            }

            fn choose(&mut self, index: usize) {
                if index != self.chosen() {
                    *self = Self::variant(index);
                }
            }
        }

        impl $crate::parts::field::Setting for $name {
            fn visit(&mut self, field: &$crate::parts::field::Field, visitor: &mut $crate::parts::field::Visitor) {
                visitor(field, $crate::parts::field::Slot::Choice(self));
                $($( if let Self::$variant(inner) = self {
                    <$payload as $crate::parts::field::Setting>::visit(inner, field, visitor);
                } )?)*
            }
        }
    )*};
}
