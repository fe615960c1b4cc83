//! Sums that are typed into number fields, by recursive descent.

/// Brackets and signs may nest this deep.
const MAX_DEPTH: u32 = 32;

/// The value of numbers joined by `+ - * /` and brackets. `None` if it is anything else, or not finite.
pub(crate) fn evaluate(text: &str) -> Option<f64> {
    let mut rest = text;
    sum(&mut rest, 0).filter(|value| value.is_finite() && rest.trim().is_empty())
}

fn takes(rest: &mut &str, sign: char) -> bool {
    rest.trim_start().strip_prefix(sign).map(|after| *rest = after).is_some()
}

fn sum(rest: &mut &str, depth: u32) -> Option<f64> {
    let mut value = product(rest, depth)?;
    while let Some((_, sign)) = [('+', 1.0), ('-', -1.0)].into_iter().find(|&(sign, _)| takes(rest, sign)) {
        value += sign * product(rest, depth)?;
    }
    Some(value)
}

fn product(rest: &mut &str, depth: u32) -> Option<f64> {
    let mut value = factor(rest, depth)?;
    while let Some(sign) = ['*', '/'].into_iter().find(|&sign| takes(rest, sign)) {
        let other = factor(rest, depth)?;
        value = if sign == '*' { value * other } else { value / other };
    }
    Some(value)
}

fn factor(rest: &mut &str, depth: u32) -> Option<f64> {
    let depth = (depth < MAX_DEPTH).then_some(depth + 1)?;
    if takes(rest, '-') {
        return Some(-factor(rest, depth)?);
    }
    if takes(rest, '(') {
        return sum(rest, depth).filter(|_| takes(rest, ')'));
    }
    let text = rest.trim_start();
    let ends_number = |&(at, letter): &(usize, char)| {
        let is_of_exponent = "+-".contains(letter) && text[..at].ends_with(['e', 'E']);
        !(letter.is_ascii_digit() || ".eE".contains(letter) || is_of_exponent)
    };
    let (number, after) =
        text.split_at(text.char_indices().find(ends_number).map_or(text.len(), |(at, _)| at));
    *rest = after;
    number.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::evaluate;

    #[test]
    fn sums_keep_the_usual_order() {
        let sums = [
            ("2*3+1", 7.0),
            ("1 + 2 * 3", 7.0),
            ("(1+2)*3", 9.0),
            ("8/2/2", 2.0),
            ("3-2-1", 0.0),
            ("-2*-3", 6.0),
            ("1e-1*5", 0.5),
        ];
        sums.into_iter().for_each(|(text, value)| assert_eq!(evaluate(text), Some(value), "{text}"));
    }

    #[test]
    fn what_is_no_sum_has_no_value() {
        for text in ["", "2*", "(1", "1)", "1 2", "1/0", "two", "é", &"(".repeat(10_000)] {
            assert_eq!(evaluate(text), None, "{text}");
        }
    }
}
