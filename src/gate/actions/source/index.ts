import { finishImport, importScan, readScan } from "./import-scan.js";
import { pinThreatModel } from "./pin-threat-model.js";

export const SOURCE_ACTIONS = {
  import_scan: importScan,
  read_scan: readScan,
  finish_import: finishImport,
  pin_threat_model: pinThreatModel,
};
