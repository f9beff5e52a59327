import { finishImport, importScan, readScan } from "./import-scan.js";

export const SOURCE_ACTIONS = {
  import_scan: importScan,
  read_scan: readScan,
  finish_import: finishImport,
};
