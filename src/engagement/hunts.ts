export class Hunts {}
