// For each line of input, print the errors in the TypeScript under the working folder, then ".".
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const options = {
  strict: true, noImplicitAny: false, noEmit: true, skipLibCheck: true, esModuleInterop: true, jsx: ts.JsxEmit.ReactJSX,
  target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler, noUncheckedSideEffectImports: true,
};
const host = ts.createCompilerHost(options);
const parse = host.getSourceFile;
const parsed = new Map();
host.getSourceFile = (name, ...rest) => {
  if (parsed.get(name)?.text !== ts.sys.readFile(name)) parsed.set(name, parse(name, ...rest));
  return parsed.get(name);
};

require("readline").createInterface({ input: process.stdin }).on("line", () => {
  const files = fs.readdirSync(".", { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  const program = ts.createProgram(files, options, host);
  for (const { file, start, code, messageText } of ts.getPreEmitDiagnostics(program)) {
    const line = file ? file.getLineAndCharacterOfPosition(start).line + 1 : 0;
    const message = ts.flattenDiagnosticMessageText(messageText, " ");
    // Only the first few unknown names come with a suggestion, under a code of its own.
    const kind = code === 2552 ? 2304 : code;
    if (file) console.log([path.relative(".", file.fileName), line, kind, message].join("\t"));
  }
  console.log(".");
});
