// Runs hashes.rs as WebAssembly: `node hashes.mjs hashes.wasm SECONDS PROJECT...`.

import { existsSync, readFileSync } from "node:fs";

const [module, ...rest] = process.argv.slice(2);
const bytes = (at, length) => Buffer.from(instance.exports.memory.buffer, at >>> 0, length);
const host = {
    read_file(at, length, to, capacity) {
        const path = bytes(at, length).toString();
        if (path && !existsSync(path)) return -1;
        const file = path ? readFileSync(path) : Buffer.from(rest.join("\n"));
        if (file.length <= capacity) file.copy(bytes(to, capacity));
        return file.length;
    },
    print_line: (at, length) => console.log(bytes(at, length).toString()),
};
const { instance } = await WebAssembly.instantiate(readFileSync(module), { host });
process.exitCode = instance.exports.main(0, 0);
