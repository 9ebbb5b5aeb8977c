//! Measures sweeps per second on the card and on two threads, in looks as a search takes them.
//!
//! A search for 3x3x3 at rank 23 ends within milliseconds, which is too soon to measure a rate.
//! Usage: `sweeps PROBLEM RANK`

use std::error::Error;
use std::time::{Duration, Instant};

use fewmul_driver::Seed;
use fewmul_search::device::{self, Controls, Sweeper, Tensor};
use rand::RngExt;

const TIME: Duration = Duration::from_secs(2);
const SWEEPS_PER_LOOK: usize = 5;
/// Looks after which a lane is fetched and refilled, about as long as a descent.
const LOOKS_PER_DESCENT: usize = 20;
const CONTROLS: Controls =
    Controls { ridge: 0.015, pull: 0.001, relaxation: 1.5, ..Controls::PLAIN };

/// Sweeps per second of one batch, and the mean error at the end of its descents.
fn measure(mut batch: Box<dyn Sweeper>, len: usize, seed: Seed) -> [f64; 2] {
    let (mut rng, mut values, lanes) = (seed.rng(), vec![0.0; len], batch.lanes());
    let mut refill = |batch: &mut dyn Sweeper, values: &mut [f64], lane| {
        values.fill_with(|| rng.random_range(-0.5..0.5));
        batch.load(lane, values);
        batch.control(lane, &CONTROLS);
    };
    (0..lanes).for_each(|lane| refill(batch.as_mut(), &mut values, lane));
    // The first launches compile the kernels.
    batch.sweep(SWEEPS_PER_LOOK);
    batch.fetch(&[0]);
    let (started, mut looks, mut errors) = (Instant::now(), 0, Vec::new());
    while started.elapsed() < TIME {
        let ended: Vec<_> = (looks % LOOKS_PER_DESCENT..lanes).step_by(LOOKS_PER_DESCENT).collect();
        let scores = batch.sweep(SWEEPS_PER_LOOK);
        errors.extend(ended.iter().filter_map(|&lane| Some(scores.get(lane)?.error)));
        batch.fetch(&ended);
        for lane in ended {
            batch.store(lane, &mut values);
            refill(batch.as_mut(), &mut values, lane);
        }
        looks += 1;
    }
    let rate = (looks * lanes * SWEEPS_PER_LOOK) as f64 / started.elapsed().as_secs_f64();
    [rate, errors.iter().sum::<f64>() / errors.len() as f64]
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [problem, rank] = &arguments[..] else { return Err("usage: sweeps PROBLEM RANK".into()) };
    let rank = rank.parse()?;
    let tensor = Tensor::scaled(&problem.parse()?, rank)?;
    let len = rank * tensor.dims().iter().sum::<usize>();
    let report = |name: &str, threads: usize, batch: &(dyn Fn() -> Box<dyn Sweeper> + Sync)| {
        let [rate, error] = std::thread::scope(|scope| {
            let spawn = |number| scope.spawn(move || measure(batch(), len, Seed(1).child(number)));
            let workers: Vec<_> = (0..threads).map(spawn).collect();
            let results = workers.into_iter().map(|worker| worker.join().expect("it has no panic"));
            results
                .fold([0.0; 2], |sum, part| [sum[0] + part[0], sum[1] + part[1] / threads as f64])
        });
        println!("{name}, {threads} threads: {rate:.3e} sweeps/s, mean error {error:.3}");
        rate
    };
    let (card, threads) = (fewmul_gpu::open()?, std::thread::available_parallelism()?.get());
    let on_processor = report("processor", 2, &|| device::on_processor(&tensor, rank));
    let on_card = report(card.name(), threads, &card.sweepers(&tensor, rank, threads)?);
    card.failure().map_or(Ok(()), Err)?;
    println!("ratio {:.1}", on_card / on_processor);
    Ok(())
}
