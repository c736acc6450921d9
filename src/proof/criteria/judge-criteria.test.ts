import { expect, test } from "vitest";
import { weighCriteria } from "./judge-criteria.js";

test.each([
  ["a held criterion beside a proven one is a concern", ["proven", "held"], {}, [0, 1]],
  ["a must-have feature needs a proven criterion", ["held", "held"], {}, [2, 0]],
  ["an untested must-have criterion is a fault", ["proven", "untested"], {}, [1, 0]],
  ["other features only draw concerns", ["failed", "untested"], { mustHave: false }, [0, 2]],
  ["a sprint that preserves behaviour only has to hold", ["held"], { preservesBehaviour: true }, [0, 0]],
  ["a criterion given to a gate stands or falls with it", ["held", "failed"], { method: "lint" }, [1, 0]],
  ["a manual criterion is a concern", ["untested"], { method: "manual" }, [0, 1]],
])("%s", (_, states, more, expected) => {
  const criterion = { feature: "feat-1", mustHave: true, method: "test", ...more };
  const { faults, concerns } = weighCriteria(states.map((state) => ({ criterion, result: { state } })));
  expect([faults.length, concerns.length]).toEqual(expected);
});
