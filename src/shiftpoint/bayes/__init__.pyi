from .fitting import fit as fit
from .forecast import Forecast as Forecast
from .hazards import Logistic as Logistic
from .hindsight import posterior as posterior
from .monitor import Bocpd as Bocpd
from .result import Posterior as Posterior
