//! An island's walks on a device. They follow the same policy as its own walk, in an atlas of
//! their own, and the two share their pools.

use fewmul_driver::Report;
use serde::{Deserialize, Serialize};

use super::atlas::{Atlas, HOME};
use super::island::Island;
use super::route::Recipe;
use super::site::Site;
use super::trip::{MARGIN, Trip};
use super::twins::Tables;
use super::walker::{Leg, Limits, Walk};
use crate::Find;
use crate::device::{self, Device, DeviceError, Shares, Walkers};
use crate::packed::{Field, Gf2, Packed, Word};

/// A device's steps are booked at this discount. Routes are judged after a few walks' worth of
/// steps, and without it that would be before any of the many walks under way has ended.
const DISCOUNT: u64 = 32;

/// The walks on the device.
#[derive(Clone, Serialize, Deserialize)]
pub struct Crowd {
    /// The number of their atlas.
    pub atlas: usize,
    /// Oldest first. Those that a launch has no room for wait.
    trips: Vec<Trip>,
    /// How many ended in the last launch.
    ended: usize,
}

/// The device's shares for the walks of these atlases, or why it cannot take them.
pub fn shares(
    device: &dyn Device,
    atlases: &[Atlas],
    workers: usize,
) -> Result<Shares<dyn Walkers>, DeviceError> {
    let unfit =
        || DeviceError::Unfit("its walks are modulo 3, and the kernel's modulo 2".to_owned());
    let atlas = atlases.iter().find(|atlas| atlas.field == Field::Two).ok_or_else(unfit)?;
    let entries = atlas.sites[HOME].dims.into_iter().max().unwrap_or(0);
    device.walkers(entries, atlas.longest_start() + MARGIN, workers)
}

/// Fits a site to a device that takes `walks` at once. It has no kernel for squares, and no room
/// for shapes larger than the task's.
pub fn adapt(site: &mut Site, walks: u64) {
    site.routes.retain(|route| !matches!(route.recipe, Recipe::Squares | Recipe::Project { .. }));
    site.abreast = (walks / DISCOUNT).max(1);
}

impl Island {
    /// Takes the device's walks one leg further, and the island's own meanwhile.
    pub(super) fn march(
        &mut self,
        walkers: &mut dyn Walkers,
        tables: &mut Tables,
        report: &mut Report<Find>,
    ) {
        let mut crowd = self.crowd.take().unwrap_or_else(|| self.gather(walkers.capacity()));
        let atlas = &self.atlases[crowd.atlas];
        let (longest, mut walks) = (atlas.longest_start(), Vec::new());
        // A walk that gives up its symmetry far from the goal can outgrow the device.
        crowd.trips.retain_mut(|trip| {
            let wanted = self.wanted(atlas, trip);
            let leg = trip.flip_walk(atlas, wanted).filter(|(walk, _)| walk.best.len() <= longest);
            leg.map(|(walk, limits)| walks.push(export(walk, limits))).is_some()
        });
        let taken = walkers.launch(&walks, &mut self.rng);

        // Planning and the island's own walk take about as long as the launch.
        let size = taken + crowd.ended + taken / 8;
        self.recruit(&mut crowd, size.clamp(1, 2 * walkers.capacity()));
        let (start, effort) = (report.work.effort, walkers.effort());
        let end = start + effort / 2;
        while report.work.effort < end {
            self.walk(tables, end - report.work.effort, report);
        }
        self.walked += effort / 2;
        report.work.effort += effort / 2;

        if walkers.collect(&mut walks) {
            let waiting = crowd.trips.split_off(taken);
            for (mut trip, walk) in std::mem::take(&mut crowd.trips).into_iter().zip(walks) {
                let (atlas, rank_before) = (&mut self.atlases[crowd.atlas], trip.rank());
                let leg = import(trip.flip_walk(atlas, 0).expect("it was launched").0, walk);
                trip.charge(atlas, leg.steps / DISCOUNT);
                report.work.steps += leg.steps;
                report.work.count("flips", leg.flips);
                report.work.count("gpu_flips", leg.flips);
                crowd.trips.extend(self.review(crowd.atlas, trip, rank_before));
            }
            crowd.ended = taken - crowd.trips.len();
            crowd.trips.extend(waiting);
        }
        self.crowd = Some(crowd);
    }

    /// A new crowd, whose atlas starts from what the island knows.
    fn gather(&mut self, capacity: usize) -> Crowd {
        let known = self.atlases.iter().find(|atlas| atlas.field == Field::Two);
        let mut atlas = known.expect("the device has taken these atlases").clone();
        atlas.crowd = Some(capacity as u64);
        atlas.sites.iter_mut().for_each(|site| adapt(site, capacity as u64));
        self.atlases.push(atlas);
        let mut crowd = Crowd { atlas: self.atlases.len() - 1, trips: Vec::new(), ended: 0 };
        self.recruit(&mut crowd, capacity / 2);
        crowd
    }

    /// Plans new walks until the crowd has `size`.
    fn recruit(&mut self, crowd: &mut Crowd, size: usize) {
        let atlas = &mut self.atlases[crowd.atlas];
        while crowd.trips.len() < size {
            let mut trip = Trip::new(atlas, &mut self.rng);
            // A deposit lets the next walk take another route before this one has taken a step.
            let deposit = trip.flip_walk(atlas, 0).map_or(0, |(_, limits)| limits.patience);
            trip.charge(atlas, deposit.div_ceil(DISCOUNT));
            crowd.trips.push(trip);
        }
    }
}

fn export(walk: &Walk, limits: Limits) -> device::Walk {
    let bits =
        |scheme: &Packed| scheme.iter().map(|product| product.map(|x| Gf2::narrow(x).0)).collect();
    device::Walk {
        dims: walk.rules.dims,
        rotates: walk.rules.group.rotates,
        mirrors: walk.rules.group.mirrors,
        plus_after: walk.rules.plus_after,
        margin: walk.rules.margin,
        leash: walk.rules.leash,
        patience: limits.patience,
        wanted: limits.products,
        current: bits(&walk.current),
        best: bits(&walk.best),
        idle: walk.idle,
        level_steps: walk.level_steps,
        flips: 0,
        steps: 0,
    }
}

fn import(walk: &mut Walk, walked: device::Walk) -> Leg {
    for (scheme, bits) in [(&mut walk.current, walked.current), (&mut walk.best, walked.best)] {
        scheme.clear();
        scheme.extend(bits.iter().map(|product| product.map(|x| Gf2(x).widen())));
    }
    (walk.idle, walk.level_steps) = (walked.idle, walked.level_steps);
    Leg { flips: walked.flips, steps: walked.steps }
}
