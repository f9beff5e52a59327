import os
import shlex

from flask import Blueprint, request

exports = Blueprint("exports", __name__)


@exports.route("/exports/archive", methods=["POST"])
def archive():
    month = request.form["month"]
    os.system("tar -czf /srv/parcel-desk/archive.tgz /srv/parcel-desk/exports/" + month)
    return "", 204


@exports.route("/exports/note", methods=["POST"])
def note():
    text = shlex.quote(request.form["text"])
    os.system("echo " + text + " >> /srv/parcel-desk/exports/notes.txt")
    return "", 204
