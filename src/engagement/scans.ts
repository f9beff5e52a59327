export class Scans {}
