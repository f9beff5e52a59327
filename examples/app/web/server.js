const express = require("express");
const { downloadLabel, showHelp, showInvoice } = require("./documents");
const { pingPrinter, printQueue } = require("./printers");

const app = express();

app.get("/labels", downloadLabel);
app.get("/invoices/:number", showInvoice);
app.get("/help", showHelp);
app.get("/printers/ping", pingPrinter);
app.get("/printers/queue", printQueue);

app.listen(3000, "127.0.0.1");
