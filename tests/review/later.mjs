// Preloaded into a job, so that it runs DAYS_AHEAD days from now.
const shift = Number(process.env.DAYS_AHEAD) * 86_400_000;
const RealDate = Date;

globalThis.Date = new Proxy(RealDate, {
  construct: (_, args) => (args.length > 0 ? new RealDate(...args) : new RealDate(RealDate.now() + shift)),
});
