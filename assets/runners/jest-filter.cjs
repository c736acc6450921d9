// Narrows a Jest run. Jest 30 reads the paths, and earlier versions the objects.
const { isWanted } = require("./records.cjs");

module.exports = async (files) => ({ filtered: files.filter(isWanted).flatMap((test) => [test, { test }]) });
