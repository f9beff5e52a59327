import hashlib
import sqlite3

from flask import Blueprint, request

accounts = Blueprint("accounts", __name__)


@accounts.route("/accounts", methods=["POST"])
def register():
    digest = hashlib.md5(request.form["password"].encode()).hexdigest()
    with sqlite3.connect("parcels.db") as db:
        db.execute("INSERT INTO accounts VALUES (?, ?)", (request.form["name"], digest))
    return "", 201
