from flask import Flask

from accounts import accounts
from exports import exports
from parcels import parcels

app = Flask(__name__)
app.register_blueprint(accounts)
app.register_blueprint(exports)
app.register_blueprint(parcels)
