//! `fewmul.Scheme`.

use std::path::PathBuf;

use fewmul::formats::{Coefficients, Format};
use fewmul::{
    Aim, Checked, Claim, Counts, Extras, Form, Freedom, Operand, Optimization, Output, Proven,
    Reading, Ring, Solution,
};
use itertools::izip;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};
use serde_json::{Value, json};

use crate::arrays::{Exact, Sparse, dense};
use crate::errors::{InvalidScheme, detached, exception, warn, warn_if_beside};
use crate::options::{Budget, Count, Prices, from_json, named};
use crate::problem::{Problem, Stated};
use crate::verdict::Verdict;
use crate::watch::{Progress, keep, watch};

/// A way to multiply: m[t] = (u[t] @ a) * (v[t] @ b), and c = m @ w.
///
/// `u`, `v` and `w` have one row for each product, and hold integers, Fractions or floats. `ring`
/// is where they are checked: by default "q", or "r" if a float is not whole. In any ring but "r",
/// a float stands for the simplest fraction that rounds to it.
///
/// A scheme never changes. It may be invalid: `verify()` says.
#[pyclass(module = "fewmul", frozen)]
pub struct Scheme {
    checked: Checked,
    details: Value,
    modular: Option<Solution>,
    factors: PyOnceLock<Py<PyAny>>,
}

impl From<Checked> for Scheme {
    fn from(checked: Checked) -> Self {
        Self::found(checked, json!({}), None)
    }
}

impl Scheme {
    pub fn found(checked: Checked, details: Value, modular: Option<Solution>) -> Self {
        Self { checked, details, modular, factors: PyOnceLock::new() }
    }

    pub fn proven(&self, py: Python<'_>) -> PyResult<Proven> {
        detached(py, || self.checked.proven())
    }

    fn factor<'py>(&self, py: Python<'py>, mode: usize) -> PyResult<Bound<'py, PyAny>> {
        let dims = self.checked.claim.problem.dims();
        let exact =
            |scheme| factors(py, dims, scheme, |value: &fewmul::Rational| Exact(value.clone()));
        let make = || match (self.checked.solution(), &self.checked.claim.coefficients) {
            (Ok(Solution::Exact(proven)), _) => exact(proven.scheme().clone()),
            (Ok(Solution::Approximate(near)), _) => {
                factors(py, dims, near.scheme().clone(), |x| *x)
            }
            (_, Coefficients::Exact(scheme)) => exact(scheme.clone()),
            (Err(error), _) => Err(exception(error)),
        };
        self.factors.get_or_try_init(py, || make().map(Bound::unbind))?.bind(py).get_item(mode)
    }
}

fn factors<'py, C: fewmul::Scalar, T: IntoPyObject<'py>>(
    py: Python<'py>,
    dims: [usize; 3],
    scheme: fewmul::Scheme<C>,
    convert: impl Fn(&C) -> T,
) -> PyResult<Bound<'py, PyAny>> {
    if !scheme.fits(dims) {
        return Err(InvalidScheme::new_err("the scheme uses more entries than the problem has"));
    }
    let factor = |mode: usize| {
        let convert = &convert;
        let entries = scheme.factor(mode).enumerate().flat_map(|(row, form): (_, &Form<C>)| {
            form.terms().iter().map(move |(column, value)| ([row, *column], convert(value)))
        });
        ([scheme.rank(), dims[mode]], entries.collect())
    };
    dense(py, (0..3).map(factor).collect())
}

#[pymethods]
impl Scheme {
    #[new]
    #[pyo3(signature = (problem, u, v, w, ring=None))]
    fn new(
        problem: Stated,
        u: &Bound<'_, PyAny>,
        v: &Bound<'_, PyAny>,
        w: &Bound<'_, PyAny>,
        ring: Option<&str>,
    ) -> PyResult<Self> {
        let (py, problem, ring) = (u.py(), problem.problem, named::<Ring>(ring)?);
        let read = |array, name| Sparse::<2>::read(array, name, ring.is_some_and(|r| r != Ring::R));
        let [u, v, w] = [read(u, "u")?, read(v, "v")?, read(w, "w")?];
        let shapes = [u.shape, v.shape, w.shape];
        if shapes != problem.dims().map(|len| [u.shape[0], len]) {
            return Err(PyValueError::new_err(format!(
                "u, v and w need one row for each product, and for {problem}, {:?} columns; their \
                 shapes are {shapes:?}",
                problem.dims()
            )));
        }
        let has_floats = u.has_floats || v.has_floats || w.has_floats;
        let ring = ring.unwrap_or(if has_floats { Ring::R } else { Ring::Q });
        let scheme = izip!(u.rows(), v.rows(), w.rows()).map(Into::into).collect();
        let claim = Claim::new(problem, ring, Coefficients::Exact(scheme));
        detached(py, || Ok(Checked::new(claim.within_limits()?).into()))
    }

    /// The map that it claims to compute.
    #[getter]
    fn problem(&self) -> Problem {
        Problem(self.checked.claim.problem.clone())
    }

    /// The ring that it is checked in, such as "z" or "gf2".
    #[getter]
    fn ring(&self) -> String {
        self.checked.claim.ring.to_string()
    }

    /// The number of multiplications.
    #[getter]
    fn rank(&self) -> usize {
        self.checked.claim.rank()
    }

    /// The weights of a's entries in each product, as a read-only array.
    ///
    /// u, v and w share one dtype: int64 if all entries are so small that the Brent equations
    /// cannot overflow it, else object, with ints and Fractions; float64 if it is approximate.
    #[getter]
    fn u<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.factor(py, 0)
    }

    /// The weights of b's entries in each product.
    #[getter]
    fn v<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.factor(py, 1)
    }

    /// The weights of each product in c's entries.
    #[getter]
    fn w<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.factor(py, 2)
    }

    /// The operations of its program, or else of its rows summed one by one: "additions",
    /// "scalings", "depth" and so on.
    #[getter]
    fn counts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let proven = self.proven(py)?;
        from_json(py, &detached(py, || Ok(json!(Counts::of(&proven, Operand::fixed_in(&proven)))))?)
    }

    /// What `--json` prints for the search that gave it: "seed", "seconds", "fitness" and so on.
    #[getter]
    fn details<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &self.details)
    }

    /// A scheme of lower rank that the same search found, but which holds only modulo 2 or 3.
    #[getter]
    fn modular(&self) -> Option<Self> {
        self.modular.clone().map(|solution| Checked::from(solution).into())
    }

    /// The exact checker's Verdict, which is true if the scheme is valid.
    fn verify(&self, py: Python<'_>) -> PyResult<Verdict> {
        detached(py, || Ok(Verdict::of(&self.checked)))
    }

    /// The scheme with its slip corrected; `details["changes"]` lists what changed.
    ///
    /// A scheme that is not invalid is returned as it is. If no repair is found, this raises
    /// InvalidScheme.
    fn repair(this: Bound<'_, Self>) -> PyResult<Bound<'_, Self>> {
        let (py, checked) = (this.py(), &this.get().checked);
        match detached(py, || Ok(checked.repair()))? {
            None => Ok(this),
            Some(Ok((repair, repaired))) => {
                Bound::new(py, Self::found(repaired, json!({"changes": repair.changes}), None))
            }
            Some(Err(reason)) => Err(InvalidScheme::new_err(reason.to_string())),
        }
    }

    /// A scheme of the same rank with a cheaper program, as `fewmul optimize` finds it.
    ///
    /// Without `time` or `steps`, it ends after 10 seconds or once it stalls. `progress`, Ctrl-C
    /// and exceptions are as for `find`.
    #[pyo3(signature = (
        *, cost=None, fixed=None, keep_scheme=false, accuracy=false, halves=false, time=None,
        steps=None, seed=None, threads=None, out=None, progress=None
    ))]
    #[allow(clippy::too_many_arguments)]
    fn optimize<'py>(
        &self,
        py: Python<'py>,
        cost: Option<Prices>,
        fixed: Option<&str>,
        keep_scheme: bool,
        accuracy: bool,
        halves: bool,
        time: Option<f64>,
        steps: Option<Count>,
        seed: Option<Count>,
        threads: Option<Count>,
        out: Option<PathBuf>,
        progress: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Option<Py<Self>>> {
        let Budget { time, steps, seed, threads } = Budget::new(time, [steps, seed, threads])?;
        let priced = Optimization::new(self.proven(py)?).at_costs(cost.map(|c| c.0), named(fixed)?);
        let fixed = priced.aim.costs.fixed;
        let request = Optimization {
            aim: Aim { accuracy, ..priced.aim },
            freedom: if keep_scheme { Freedom::Program } else { Freedom::Scheme },
            may_halve: halves,
            time,
            steps,
            seed,
            threads,
            out: out.map(|path| Output::new(path).sparing(&self.checked.path)),
            ..priced
        };
        let (optimized, raised) = watch(py, progress, |cancel, mailbox| {
            let event = |progress: &_, best: &Proven, line| {
                Progress::new(progress, Some(Solution::Exact(best.clone())), line)
            };
            let done = request.run(cancel, |progress, best, improved| {
                mailbox
                    .post(improved, || event(progress, best, Counts::of(best, fixed).to_string()));
            })?;
            mailbox.post(true, || event(&done.progress, &done.best, done.conclusion()));
            Ok(done)
        })?;
        let best =
            detached(py, || Ok(Self::found(optimized.checked(), optimized.to_json(), None)))?;
        let warned = warn_if_beside(py, optimized.saved.as_ref());
        keep(py, Some(best), raised.or(optimized.failure.map(exception)).or(warned.err()))
    }

    /// The source code in "rust", "c", "python", "latex" or "qasm", as `fewmul emit` writes it.
    #[pyo3(signature = (lang, *, test=false, benchmark=false, driver=false, cost=None, fixed=None))]
    #[allow(clippy::too_many_arguments)]
    fn emit(
        &self,
        py: Python<'_>,
        lang: &str,
        test: bool,
        benchmark: bool,
        driver: bool,
        cost: Option<Prices>,
        fixed: Option<&str>,
    ) -> PyResult<String> {
        let (costs, fixed) = (cost.map(|prices| prices.0), named(fixed)?);
        detached(py, || {
            let (language, extras) = (lang.parse()?, Extras { test, benchmark, driver });
            fewmul::emit(fewmul::repriced(self.checked.proven()?, costs, fixed)?, language, extras)
        })
    }

    /// Writes the scheme in a format of `fewmul convert`, and returns the path of the (first) file.
    ///
    /// A better scheme at `path` is never replaced: "json" goes beside it with a warning, and the
    /// other formats raise ValueError.
    #[pyo3(signature = (path, format="json"))]
    fn save(&self, py: Python<'_>, path: PathBuf, format: &str) -> PyResult<PathBuf> {
        let format = format.parse().map_err(exception)?;
        if format == Format::Json {
            let saved = detached(py, || self.checked.save(&path))?;
            return warn_if_beside(py, Some(&saved)).map(|()| saved.path);
        }
        let mut written = detached(py, || self.checked.convert_to(format, &path))?;
        if !written.options.is_empty() {
            warn(py, format!("reading {format} back needs {}", written.options.join(" ")))?;
        }
        Ok(written.files.swap_remove(0).0.into())
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || Ok(self.checked.describe().trim_end().to_owned()))
    }

    fn __repr__(&self) -> String {
        format!("<fewmul.Scheme {}>", self.checked.summary().lines().next().unwrap_or_default())
    }

    fn _repr_html_(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || Ok(self.checked.to_html()))
    }

    fn _repr_latex_(&self, py: Python<'_>) -> PyResult<Option<String>> {
        detached(py, || Ok(self.checked.to_latex()))
    }

    /// A valid scheme travels as its file, with its program, and is proven anew on arrival.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let class = py.get_type::<Self>();
        let write = |format| self.checked.convert(format, "");
        match detached(py, || Ok(write(Format::Json).or_else(|_| write(Format::Text)).ok()))? {
            Some(written) => {
                let text = String::from_utf8_lossy(&written.files[0].1);
                (class.getattr("_restore")?, (text, self.details.to_string())).into_pyobject(py)
            }
            None => {
                let parts = (self.problem(), self.u(py)?, self.v(py)?, self.w(py)?, self.ring());
                (class, parts).into_pyobject(py)
            }
        }
    }

    #[classmethod]
    fn _restore(class: &Bound<'_, PyType>, text: &str, details: &str) -> PyResult<Self> {
        let checked = detached(class.py(), || fewmul::parse(text, &Reading::default()))?;
        Ok(Self::found(checked, details.parse().unwrap_or_default(), None))
    }
}
