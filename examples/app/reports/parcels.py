import sqlite3

from flask import Blueprint, jsonify, request

parcels = Blueprint("parcels", __name__)

SORT_COLUMNS = {"date": "shipped_at", "weight": "weight_grams"}


@parcels.route("/parcels/search")
def search():
    recipient = request.args.get("recipient", "")
    db = sqlite3.connect("parcels.db")
    rows = db.execute(f"SELECT id, status FROM parcels WHERE recipient = '{recipient}'")
    return jsonify(rows.fetchall())


@parcels.route("/parcels")
def listing():
    column = SORT_COLUMNS.get(request.args.get("sort"), "id")
    db = sqlite3.connect("parcels.db")
    rows = db.execute(f"SELECT id, status FROM parcels ORDER BY {column}")
    return jsonify(rows.fetchall())


@parcels.route("/parcels/heavy")
def heavy():
    grams = int(request.args.get("grams", "20000"))
    db = sqlite3.connect("parcels.db")
    rows = db.execute(f"SELECT id, status FROM parcels WHERE weight_grams > {grams}")
    return jsonify(rows.fetchall())
