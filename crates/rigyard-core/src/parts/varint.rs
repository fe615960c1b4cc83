//! Variable-length integers: zigzag, then LEB128, so that small changes of either sign take one byte.

pub(super) fn write(bytes: &mut Vec<u8>, value: i32) {
    let mut folded = ((value << 1) ^ (value >> 31)) as u32;
    while folded >= 0x80 {
        bytes.push(folded as u8 | 0x80);
        folded >>= 7;
    }
    bytes.push(folded as u8);
}

/// Takes one number off the front of `bytes`. `None` if it is cut short or too long.
pub(super) fn read(bytes: &mut &[u8]) -> Option<i32> {
    let length = bytes.iter().take(5).position(|&byte| byte < 0x80)? + 1;
    let number = bytes.split_off(..length)?;
    let folded = number.iter().rev().fold(0_u32, |high, byte| high << 7 | u32::from(byte & 0x7f));
    Some((folded >> 1) as i32 ^ -((folded & 1) as i32))
}
