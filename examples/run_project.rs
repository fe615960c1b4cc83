//! Loads a project, steps it and reads it: `cargo run --example run_project [PROJECT.ron]`.

use rigyard::{QueryFilter, Simulation};

fn main() -> Result<(), rigyard::Error> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "projects/playground.ron".to_owned());
    let mut run = Simulation::open(path)?;

    for _ in 0..3 * run.tick_rate() {
        run.step();
    }
    for object in run.objects() {
        println!("{} is at {:.2?}", object.name, object.position);
    }
    println!("{} events so far", run.events().count());

    if let Some(hit) = run.cast_ray([0.0, 10.0, 0.0], [0.0, -10.0, 0.0], &QueryFilter::default()) {
        println!("a ray down the middle meets {} after {:.2} m", hit.object, hit.distance);
    }
    Ok(())
}
