// Loaded with --import, it sets a process's wall clock off by CLOCK_SKEW_MS.
const trueNow = Date.now;
const skewMs = Number(process.env.CLOCK_SKEW_MS);
Date.now = () => trueNow() + skewMs;
