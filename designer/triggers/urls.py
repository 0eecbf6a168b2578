from django.urls import path

from designer.triggers.views import addresses, batches, callbacks, pausing, triggers, uploads

urlpatterns = [
    path("api/workflows/<uuid:pk>/triggers/", triggers.TriggersView.as_view()),
    path("api/workflows/<uuid:pk>/triggers/pause/", pausing.PauseView.as_view()),
    path("api/triggers/<uuid:pk>/", triggers.TriggerView.as_view()),
    path("api/triggers/<uuid:pk>/address/", triggers.AddressView.as_view()),
    path("api/cron-preview/", triggers.CronPreviewView.as_view()),
    path("api/hooks/<str:secret>/", addresses.WebhookView.as_view()),
    path("api/hooks/<str:secret>/runs/<uuid:pk>/", addresses.WebhookRunView.as_view()),
    path("api/forms/<str:secret>/", addresses.FormView.as_view()),
    path("api/forms/<str:secret>/runs/<uuid:pk>/", addresses.FormRunView.as_view()),
    path("api/callbacks/<str:token>/", callbacks.CallbackView.as_view()),
    path("api/workflows/<uuid:pk>/batches/", uploads.NewBatchView.as_view()),
    path("api/workflows/<uuid:pk>/batches/preview/", uploads.PreviewView.as_view()),
    path("api/batches/", batches.BatchesView.as_view()),
    path("api/batches/<uuid:pk>/", batches.BatchView.as_view()),
    path("api/batches/<uuid:pk>/rows/", batches.RowsView.as_view()),
    path("api/batches/<uuid:pk>/cancel/", batches.CancelView.as_view()),
    path("api/batches/<uuid:pk>/retry/", batches.RetryView.as_view()),
    path("api/batches/<uuid:pk>/results/", batches.ResultsView.as_view()),
]
