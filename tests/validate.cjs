// Holds glTF files to Khronos's validator or, with --schemas FOLDER, to the physics schemas in it.
// Prints each error, and exits with 1 if there is any. `.ci/run` installs the two packages.
const fs = require("fs");
const path = require("path");

async function validatorErrors(file) {
  const report = await require("gltf-validator").validateBytes(new Uint8Array(fs.readFileSync(file)), {
    externalResourceFunction: async (uri) =>
      new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)))),
    maxIssues: 0,
  });
  const errors = report.issues.messages.filter((issue) => issue.severity === 0);
  return errors.map((issue) => `${issue.code} at ${issue.pointer}: ${issue.message}`);
}

function schemaChecker(folder) {
  const ajv = new (require("ajv/dist/2020"))({ strict: false, allErrors: true, validateSchema: false });
  for (const family of fs.readdirSync(folder)) {
    for (const name of fs.readdirSync(path.join(folder, family))) {
      // References are by file name, which is not always the schema's own id.
      ajv.addSchema({ ...JSON.parse(fs.readFileSync(path.join(folder, family, name))), $id: name });
    }
  }
  return (file) => {
    const bytes = fs.readFileSync(file);
    const json = JSON.parse(file.endsWith(".glb") ? bytes.subarray(20, 20 + bytes.readUInt32LE(12)) : bytes);
    const holders = [["glTF", json], ...(json.nodes ?? []).map((node) => ["node", node])];
    const found = holders.flatMap(([kind, holder]) =>
      Object.entries(holder.extensions ?? {})
        .filter(([name]) => /physics|shapes/.test(name))
        .map(([name, value]) => [`${kind}.${name}.schema.json`, value]),
    );
    const errors = found.flatMap(([schema, value]) =>
      ajv.validate(schema, value) ? [] : [`${schema}: ${ajv.errorsText()}`],
    );
    return found.length > 0 ? errors : ["it has no physics"];
  };
}

(async () => {
  const files = process.argv.slice(2);
  const check = files[0] === "--schemas" ? schemaChecker(files.splice(0, 2)[1]) : validatorErrors;
  for (const file of files) {
    for (const error of (await check(file)).slice(0, 5)) {
      console.log(`${path.basename(file)}: ${error}`);
      process.exitCode = 1;
    }
  }
})();
