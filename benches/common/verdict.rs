//! Figures against their budgets.

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn judge(what: &str, value: f64, budget: f64, unit: &str) -> bool {
    let verdict = if value <= budget { "within" } else { "OVER" };
    println!("{what}: {value:.2} {unit}, {verdict} the budget of {budget} {unit}");
    value <= budget
}
