//! A value that glides to its goal. The goal may change in mid-flight without a jolt.

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spring {
    pub(super) value: f64,
    pub(super) goal: f64,
    velocity: f64,
}

impl Spring {
    pub(super) fn at(value: f64) -> Self {
        Self { value, goal: value, velocity: 0.0 }
    }

    /// Moves as a critically damped spring, which is nearly there after `5 / rate` seconds.
    /// Returns whether it is still further than `precision` from rest.
    pub(super) fn advance(&mut self, seconds: f64, rate: f64, precision: f64) -> bool {
        let offset = self.value - self.goal;
        if offset.abs() < precision && self.velocity.abs() < precision * rate {
            *self = Self::at(self.goal);
            return false;
        }
        let (drift, decay) = (self.velocity + rate * offset, (-rate * seconds).exp());
        self.value = self.goal + (offset + drift * seconds) * decay;
        self.velocity = (self.velocity - rate * drift * seconds) * decay;
        true
    }
}
